-- The chain, reduced to a row for each period, kind, sender, recipient and selector.
--
-- This is GoogleSQL. BigQuery runs it as it is, and DuckDB runs it through sqlglot. It is one query
-- because BigQuery bills a column once per query. The source supplies period_transactions,
-- period_traces and period_contracts, which ethgraph/sources/raw_tables.py describes, and each
-- transaction's `origin`: 0 for a wallet's, 1 for a deposit from layer 1, and 2 for the chain's own.
--
-- Logarithms are summed as whole thousandths, so that no sum depends on the order of the rows. Such
-- sums are exact in FLOAT64, which DuckDB holds in less room. The small side of each join is on the right.
WITH top_level AS (
    -- What a transaction without a receipt learns from its own trace.
    SELECT
        transaction_key,
        MAX(IF(status = 0 OR error IS NOT NULL, 1, 0)) AS failed,
        MAX(IF(trace_type = 'create', to_address, NULL)) AS created
    FROM period_traces
    WHERE COALESCE(trace_address, '') = '' AND (status = 0 OR error IS NOT NULL OR trace_type = 'create')
    GROUP BY transaction_key
),

normal AS (
    SELECT
        t.*,
        COALESCE(t.receipt_status, 1) = 0 OR COALESCE(top_level.failed, 0) = 1 AS failed,
        COALESCE(t.receipt_contract_address, top_level.created) AS created
    FROM period_transactions AS t
    LEFT JOIN top_level ON t.transaction_key = top_level.transaction_key
),

internal AS (
    SELECT
        *,
        COALESCE(status, 1) = 0 OR error IS NOT NULL AS failed,
        trace_type = 'create' AS creates,
        COALESCE(call_type, 'call') IN ('delegatecall', 'callcode', 'staticcall') AS moves_nothing
    FROM period_traces
    WHERE trace_address <> '' AND from_address IS NOT NULL
),

normal_calls AS (
    SELECT
        from_address,
        IF(to_address IS NULL AND NOT failed, created, to_address) AS recipient,
        IF(to_address IS NULL, NULL, SUBSTR(input, 1, 10)) AS selector,
        to_address IS NULL AS creates,
        DIV(UNIX_MILLIS(block_timestamp), (1000 * @period_seconds)) AS period_number,
        origin,
        COUNT(*) AS tx_count,
        COUNT(IF(failed, 1, NULL)) AS failed_count,
        SUM(IF(failed, 0, value)) AS value_wei,
        MIN(block_timestamp) AS first_seen,
        MAX(block_timestamp) AS last_seen,
        COUNT(IF(value > 0, 1, NULL)) AS paid_count,
        SUM(FLOOR(1000 * LN(1 + CAST(value AS FLOAT64)))) AS log_value,
        MIN(gas) AS min_gas,
        MAX(gas) AS max_gas,
        SUM(FLOOR(1000 * LN(1 + CAST(gas AS FLOAT64)))) AS log_gas,
        SUM(FLOOR(1000 * LN(1 + CAST(receipt_gas_used AS FLOAT64)))) AS log_gas_used,
        SUM(FLOOR(1000 * LN(1 + CAST(gas_price AS FLOAT64)))) AS log_gas_price,
        SUM(FLOOR(1000 * LN(1 + CAST(nonce AS FLOAT64)))) AS log_nonce,
        SUM(CAST(transaction_index AS FLOAT64)) AS position_sum,
        MAX(nonce) AS max_nonce
    FROM normal
    GROUP BY 1, 2, 3, 4, 5, 6
),

internal_calls AS (
    SELECT
        from_address,
        IF(creates AND failed, NULL, to_address) AS recipient,
        IF(creates, NULL, SUBSTR(input, 1, 10)) AS selector,
        creates,
        DIV(UNIX_MILLIS(block_timestamp), (1000 * @period_seconds)) AS period_number,
        COUNT(*) AS tx_count,
        COUNT(IF(failed, 1, NULL)) AS failed_count,
        SUM(IF(failed OR moves_nothing, 0, value)) AS value_wei,
        MIN(block_timestamp) AS first_seen,
        MAX(block_timestamp) AS last_seen,
        LOGICAL_OR(COALESCE(trace_type = 'call' AND (moves_nothing OR gas_used > 0), FALSE)) AS ran_code,
        LOGICAL_OR(COALESCE(call_type = 'delegatecall', FALSE)) AS delegated
    FROM internal
    GROUP BY 1, 2, 3, 4, 5
),

factory_deployers AS (
    SELECT
        made.to_address, made.from_address,
        DIV(UNIX_MILLIS(made.block_timestamp), (1000 * @period_seconds)) AS period_number,
        MIN(t.from_address) AS deployer
    FROM period_transactions AS t
    JOIN period_traces AS made ON made.transaction_key = t.transaction_key
    WHERE made.trace_type = 'create' AND made.trace_address <> '' AND COALESCE(made.status, 1) = 1
        AND made.error IS NULL
    GROUP BY 1, 2, 3
)

SELECT
    CASE origin WHEN 0 THEN 'normal' WHEN 1 THEN 'deposit' ELSE 'system' END AS kind,
    from_address, recipient AS to_address, selector, creates,
    tx_count, failed_count, value_wei, first_seen, last_seen,
    FALSE AS ran_code, IF(creates, from_address, NULL) AS deployer,
    paid_count, CAST(log_value AS INT64) AS log_value, min_gas, max_gas,
    CAST(log_gas AS INT64) AS log_gas, CAST(log_gas_used AS INT64) AS log_gas_used,
    CAST(log_gas_price AS INT64) AS log_gas_price, CAST(log_nonce AS INT64) AS log_nonce,
    CAST(position_sum AS INT64) AS position_sum, CAST(NULL AS STRING) AS code_selectors,
    max_nonce, FALSE AS delegated
FROM normal_calls

UNION ALL

SELECT
    'internal', calls.from_address, recipient, selector, creates,
    tx_count, failed_count, value_wei, first_seen, last_seen,
    ran_code, IF(creates, factory_deployers.deployer, NULL),
    NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, delegated
FROM internal_calls AS calls
LEFT JOIN factory_deployers
    ON calls.recipient = factory_deployers.to_address AND calls.from_address = factory_deployers.from_address
        AND calls.period_number = factory_deployers.period_number

UNION ALL

SELECT
    IF(SUBSTR(bytecode, 1, 8) = '0xef0100', 'delegation', 'code'), NULL, address, NULL, FALSE,
    0, 0, NULL, MIN(block_timestamp), MAX(block_timestamp), FALSE, NULL,
    NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, MAX(ARRAY_TO_STRING(function_sighashes, ',')),
    NULL, FALSE
FROM period_contracts
GROUP BY 1, 3, DIV(UNIX_MILLIS(block_timestamp), (1000 * @period_seconds))
