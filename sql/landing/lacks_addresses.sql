-- The files whose empty trace_address column means "not known": a transaction has only one top-level trace.
SELECT file
FROM landed
WHERE from_address IS NOT NULL AND transaction_key IS NOT NULL
GROUP BY file
HAVING count(trace_address) = 0
    AND count(DISTINCT (transaction_key, from_address, to_address)) > count(DISTINCT transaction_key);
