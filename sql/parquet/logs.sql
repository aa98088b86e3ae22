-- The logs that count. Their repeats are removed next.
CREATE OR REPLACE TEMP VIEW period_logs AS
SELECT key_of(transaction_hash, block_number, transaction_index) AS transaction_key, *
FROM logs
WHERE removed IS NOT true;
