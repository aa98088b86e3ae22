-- Creations whose address neither a receipt nor a trace gives.
SELECT transaction_key::VARCHAR, from_address, nonce
FROM transactions_known
ANTI JOIN (
    FROM traces_matched WHERE trace_type = 'create' AND trace_address IS NULL AND to_address IS NOT NULL
) USING (transaction_key)
WHERE to_address IS NULL AND created IS NULL AND nonce IS NOT NULL;
