-- For each block of a period, what it declares and what the other tables hold of it. The blocks on either
-- side show that none is missing at the ends. Only narrow columns of the large tables are read.
--
-- DuckDB runs this too, through sqlglot, for the aws source.
WITH counted AS (
    SELECT
        number, `timestamp` AS mined_at, `hash` AS block_hash, transaction_count AS declared,
        1 AS copies, 0 AS transactions, 0 AS traced, 0 AS internal, 0 AS contracts
    FROM `{dataset}.blocks`
    WHERE `timestamp` >= @before AND `timestamp` < @after

    UNION ALL

    SELECT block_number, NULL, NULL, NULL, 0, 1, 0, 0, 0
    FROM `{dataset}.transactions`
    WHERE block_timestamp >= @period_start AND block_timestamp < @period_end

    UNION ALL

    -- A reward belongs to no transaction.
    SELECT
        block_number, NULL, NULL, NULL, 0, 0,
        IF(COALESCE(trace_address, '') = '' AND transaction_index IS NOT NULL, 1, 0),
        IF(trace_address <> '', 1, 0), 0
    FROM `{dataset}.traces`
    WHERE block_timestamp >= @period_start AND block_timestamp < @period_end

    UNION ALL

    SELECT block_number, NULL, NULL, NULL, 0, 0, 0, 0, 1
    FROM `{dataset}.contracts`
    WHERE block_timestamp >= @period_start AND block_timestamp < @period_end
)

SELECT
    number, MAX(mined_at) AS mined_at, MAX(block_hash) AS block_hash, MAX(declared) AS declared,
    CAST(SUM(copies) AS INT64) AS copies, CAST(SUM(transactions) AS INT64) AS transactions,
    CAST(SUM(traced) AS INT64) AS traced, CAST(SUM(internal) AS INT64) AS internal,
    CAST(SUM(contracts) AS INT64) AS contracts
FROM counted
GROUP BY number
