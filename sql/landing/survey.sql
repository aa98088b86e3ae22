-- What each piece holds. A load skips the work that no piece needs.
SELECT
    file,
    piece,
    count(*) AS rows,
    if(count(block_number) = count(*), min(block_number), NULL) AS first_block,
    if(count(block_number) = count(*), max(block_number), NULL) AS last_block,
    min(block_timestamp) AS first_time,
    max(block_timestamp) AS last_time,
    min(block_number) AS lowest_block,
    max(block_number) AS highest_block,
    sum(wei) AS wei,
    count(*) FILTER (rounded) AS rounded,
    count(*) FILTER (status = 0) AS failed,
    count(*) FILTER (from_address IS NOT NULL AND transaction_key IS NULL) AS hashless,
    count(*) FILTER (from_address IS NOT NULL AND trace_address IS NULL) AS top_level,
    count(*) FILTER (trace_address = '?') AS unaddressed,
    count(*) FILTER (to_address IS NULL AND created IS NULL AND nonce IS NOT NULL) AS unnamed
FROM (FROM landed UNION ALL BY NAME SELECT * EXCLUDE (file) FROM no_rows)
GROUP BY file, piece
ORDER BY file, piece;
