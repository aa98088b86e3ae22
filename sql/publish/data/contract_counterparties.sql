-- A tie goes to the later caller. The first pass finds each contract's bar, which leaves few rows to sort.
CREATE OR REPLACE TEMP VIEW contacts AS
SELECT id, outward, other, calls, (least(calls, 2147483647) << 32) + epoch(last_seen)::BIGINT AS weight
FROM (
    SELECT to_id AS id, false AS outward, from_id AS other, calls, last_seen FROM window_pairs
    UNION ALL SELECT from_id, true, to_id, calls, last_seen FROM window_pairs WHERE internal
)
WHERE calls > 0 AND other IS NOT NULL;

CREATE OR REPLACE TEMP TABLE bars AS
SELECT id, outward, max(weight, 8)[-1] AS bar FROM contacts SEMI JOIN known_contracts USING (id) GROUP BY ALL;

INSERT INTO published.contract_counterparties
SELECT
    address_text(contracts.address), if(outward, 'out', 'in'), address_text(others.address),
    if(is_contract, 'ca', 'eoa'), busiest.calls
FROM (
    SELECT id, outward, other, sum(calls) AS calls, max(weight) AS weight
    FROM contacts JOIN bars USING (id, outward)
    WHERE weight >= bar
    GROUP BY ALL
) AS busiest
JOIN known_contracts AS contracts USING (id)
JOIN window_accounts AS others ON other = others.id
QUALIFY row_number() OVER (PARTITION BY busiest.id, outward ORDER BY weight DESC, others.address) <= 8
ORDER BY contracts.address, outward, weight DESC, others.address;
