-- A table, so that the planner knows its size and does not build the join on all the traces.
CREATE TEMP TABLE failures AS
SELECT transaction_key, coalesce(trace_address || ',', '') AS prefix FROM traces_matched WHERE status = 0
UNION ALL
SELECT transaction_key, '' FROM transactions_known WHERE status = 0;

-- Traces that do not say that they failed, though a call above them or their transaction did.
CREATE TEMP TABLE undone AS
SELECT DISTINCT traces.transaction_key AS undone_key, trace_address AS undone_address
FROM traces_matched AS traces
JOIN failures ON traces.transaction_key = failures.transaction_key AND starts_with(trace_address, prefix)
WHERE status = 1;

DROP TABLE failures;

SELECT count(*) > 0 FROM undone;
