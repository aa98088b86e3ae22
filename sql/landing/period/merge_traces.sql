-- One row for each transaction and trace address.
CREATE TEMP TABLE repeated_traces AS
SELECT hash(transaction_key, trace_address) AS repeated
FROM traces_keyed
WHERE trace_address IS DISTINCT FROM '?'
GROUP BY 1
HAVING count(*) > 1;

CREATE TEMP VIEW trace_copies AS
SELECT *, trace_address AS identity
FROM traces_keyed SEMI JOIN repeated_traces ON hash(transaction_key, trace_address) = repeated;

CREATE TEMP VIEW traces_merged AS
FROM traces_keyed ANTI JOIN repeated_traces ON hash(transaction_key, trace_address) = repeated
UNION ALL BY NAME
FROM best_traces('trace_copies');
