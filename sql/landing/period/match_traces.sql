-- Traces without an address. Equal rows in one file all count, and the nth of them is the nth in any other
-- file, or among the traces that have an address. Where one file rounded the wei, six digits must agree.
CREATE TEMP TABLE unaddressed_keys AS
SELECT transaction_key, bool_or(rounded) AS loose
FROM traces_merged
GROUP BY 1
HAVING bool_or(trace_address = '?');

CREATE TEMP TABLE unaddressed_copies AS
WITH compared AS (
    SELECT
        traces.*,
        concat_ws(
            ' ', traces.from_address, traces.to_address, traces.trace_type, traces.call_type,
            if(loose, printf('%.5e', traces.wei::DOUBLE * (1 + 1e-15)), traces.wei::VARCHAR)
        ) AS likeness,
        -- No contract sends a transaction, so this is the transaction's own trace.
        t.from_address IS NOT NULL AS is_top
    FROM traces_merged AS traces
    JOIN unaddressed_keys USING (transaction_key)
    LEFT JOIN transactions_known AS t
        ON t.transaction_key = traces.transaction_key AND t.from_address = traces.from_address
            AND t.to_address IS NOT DISTINCT FROM if(traces.trace_type = 'create', NULL, traces.to_address)
            AND t.from_address IS DISTINCT FROM t.to_address
    WHERE traces.trace_address IS NOT NULL
)

SELECT
    * REPLACE (if(is_top AND trace_address = '?', NULL, trace_address) AS trace_address),
    (likeness, row_number() OVER (
        PARTITION BY transaction_key, likeness, if(trace_address = '?', file, NULL)
        ORDER BY status, wei, trace_address, input, gas_used
    )) AS identity
FROM compared;

CREATE TEMP VIEW traces_matched AS
FROM traces_merged WHERE trace_address IS NULL
UNION ALL BY NAME
FROM (FROM traces_merged WHERE trace_address IS NOT NULL) ANTI JOIN unaddressed_keys USING (transaction_key)
UNION ALL BY NAME
FROM best_traces('unaddressed_copies');
