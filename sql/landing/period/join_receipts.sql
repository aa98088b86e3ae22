CREATE TEMP TABLE period_receipts AS
SELECT transaction_key, max(gas_used) AS gas_used, max(created) AS created, min(status) AS status
FROM receipts_landed SEMI JOIN transactions_merged USING (transaction_key)
GROUP BY 1;

CREATE TEMP VIEW transactions_known AS
SELECT t.* REPLACE (
    greatest(t.gas_used, r.gas_used) AS gas_used,
    if(t.to_address IS NULL, greatest(t.created, r.created), NULL) AS created,
    least(t.status, r.status) AS status
)
FROM transactions_merged AS t LEFT JOIN period_receipts AS r USING (transaction_key);
