-- Landing's rows of one kind, in pieces of another length. `owners` numbers each import's folder.
COPY (
    SELECT stored.* EXCLUDE (filename), id AS file, piece_of(block_timestamp, block_number, $seconds) AS piece
    FROM stored_files AS stored JOIN owners ON name = regexp_extract(filename, '([^/]+)/[^/]+/[^/]+$', 1)
) TO $folder (FORMAT parquet, PARTITION_BY (file, piece), WRITE_BLOOM_FILTER false);
