CREATE TEMP TABLE derived AS SELECT unnest($keys::UUID[]) AS transaction_key, unnest($addresses::VARCHAR[]) AS address;

CREATE TEMP VIEW transactions_named AS
SELECT t.* REPLACE (coalesce(created, derived.address) AS created)
FROM transactions_known AS t LEFT JOIN derived USING (transaction_key);
