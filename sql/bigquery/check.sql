-- For each block of a period, what it declares and what the other tables hold of it. The blocks on either
-- side show that none is missing at the ends. Only narrow columns of the large tables are read.
--
-- DuckDB runs this too, through sqlglot, for the aws source.
WITH numbered AS (
    SELECT `timestamp` AS mined, COALESCE(MIN(IF(transaction_count > 0, number, NULL)), MIN(number)) AS number
    FROM `{dataset}.blocks`
    WHERE `timestamp` >= @period_start AND `timestamp` < @period_end
    GROUP BY 1
),

-- Traces are told to their block by their time, which is billed anyway. A reward belongs to no transaction.
traced_seconds AS (
    SELECT
        block_timestamp AS mined,
        COUNT(IF(COALESCE(trace_address, '') = '', transaction_index, NULL)) AS traced,
        COUNT(NULLIF(trace_address, '')) AS internal
    FROM `{dataset}.traces`
    WHERE block_timestamp >= @period_start AND block_timestamp < @period_end
    GROUP BY 1
),

counted AS (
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

    SELECT number, NULL, NULL, NULL, 0, 0, traced, internal, 0
    FROM traced_seconds
    JOIN numbered ON traced_seconds.mined = numbered.mined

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
