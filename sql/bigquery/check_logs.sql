-- For each block of a period, whether it emitted logs, and which of them are there. A block's logs are
-- numbered from 0, and its bloom filter is all zeros only if it has none.
--
-- DuckDB runs this too, through sqlglot, for the aws source.
WITH counted AS (
    SELECT block_number, COUNT(DISTINCT log_index) AS logs, MAX(log_index) + 1 AS numbered
    FROM `{dataset}.logs`
    WHERE block_timestamp >= @period_start AND block_timestamp < @period_end
    GROUP BY block_number
),

declared AS (
    SELECT
        number, MAX(transaction_count) AS transactions,
        LOGICAL_OR(REGEXP_CONTAINS(logs_bloom, '^0x0*[1-9a-f]')) AS emitted
    FROM `{dataset}.blocks`
    WHERE `timestamp` >= @period_start AND `timestamp` < @period_end
    GROUP BY number
)

SELECT
    COALESCE(number, block_number) AS number, transactions, emitted,
    COALESCE(logs, 0) AS logs, COALESCE(numbered, 0) AS numbered
FROM declared
FULL JOIN counted ON number = block_number
