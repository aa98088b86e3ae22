-- A hash of what identifies each row that can be repeated. A collision only costs a load some needless work.
CREATE OR REPLACE TEMP VIEW identities AS
SELECT
    file,
    piece,
    if(log_index IS NULL, hash(file, transaction_key, trace_address), hash(file, block_number, log_index)) AS identity
FROM (FROM landed UNION ALL BY NAME SELECT * EXCLUDE (file) FROM no_rows)
WHERE log_index IS NOT NULL OR (from_address IS NOT NULL AND trace_address IS DISTINCT FROM '?');
