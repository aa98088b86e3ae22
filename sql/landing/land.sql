-- A piece is a period's rows or, for rows without a time, those of 10,000 blocks.
COPY (
    SELECT
        COLUMNS(lambda name: name NOT IN ('fault', 'row')),
        CASE
            WHEN fault IS NOT NULL THEN error('a row has a fault')
            WHEN block_timestamp IS NOT NULL THEN epoch_us(block_timestamp) // 1000000 // $seconds * $seconds
            WHEN $by_block AND block_number IS NOT NULL THEN -2 - block_number // 10000
            ELSE -1
        END AS piece
    FROM checked
) TO $folder (FORMAT parquet, PARTITION_BY piece, WRITE_BLOOM_FILTER false, OVERWRITE);
