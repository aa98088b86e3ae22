-- A piece is a period's rows or, for rows without a time, those of 10,000 blocks. Skipped rows go to a piece
-- for their reason, only to be counted. A small row group is encoded within the processor's cache.
COPY (
    SELECT
        COLUMNS(lambda name: name NOT IN ('fault', 'row', 'skipped')),
        CASE
            WHEN fault IS NOT NULL THEN error('a row has a fault')
            WHEN skipped IS NOT NULL THEN list_position($reasons, skipped)
            ELSE piece_of(block_timestamp, if($by_block, block_number, NULL), $seconds)
        END AS piece
    FROM checked
) TO $folder (FORMAT parquet, PARTITION_BY (file, piece), ROW_GROUP_SIZE 30720, WRITE_BLOOM_FILTER false, OVERWRITE);
