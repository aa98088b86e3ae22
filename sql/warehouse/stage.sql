-- In `staged`, an address is a key of `staged_keys`: its hash, or its text.
CREATE OR REPLACE TEMP VIEW staged AS
SELECT
    * REPLACE (
        selector_number(selector) AS selector,
        coalesce(ran_code OR selector NOT IN ('0x', ''), false) AS ran_code,
        coalesce(value_wei, 0)::DECIMAL(38, 0) AS value_wei,
        first_seen::TIMESTAMP AS first_seen,
        last_seen::TIMESTAMP AS last_seen
    ),
    kind = 'internal' AS internal,
    period_of(first_seen::TIMESTAMP) AS period_start
FROM staged_file;
