SELECT DISTINCT selector, signature
FROM read_parquet($files, hive_partitioning = false)
WHERE selector IN (SELECT selector FROM selectors);
