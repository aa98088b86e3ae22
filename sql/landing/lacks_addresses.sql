SELECT
    count(trace_address) = 0
    AND count(DISTINCT (transaction_key, from_address, to_address)) > count(DISTINCT transaction_key)
FROM landed
WHERE from_address IS NOT NULL AND transaction_key IS NOT NULL;
