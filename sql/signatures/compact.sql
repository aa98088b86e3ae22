-- One file of Sourcify's export, less its 32-byte hashes and times, which are most of its size.
COPY (
    SELECT ('0x' || hex(signature_hash_4))::UINTEGER AS selector, signature::VARCHAR AS signature
    FROM read_parquet($source, hive_partitioning = false)
    WHERE octet_length(signature_hash_4) = 4 AND strlen(signature) <= $max_length
) TO $target (FORMAT parquet, COMPRESSION zstd);
