-- The hours in which a row that counts has rounded wei.
SELECT date_trunc('hour', block_timestamp) FROM transactions_known WHERE rounded
UNION
SELECT date_trunc('hour', block_timestamp) FROM traces_matched WHERE rounded AND trace_address IS NOT NULL;
