-- Whether the reduced logs show an address or a topic that is malformed, in upper case, or marked
-- by `topic_or_doubt`.
SELECT EXISTS (
    FROM (SELECT DISTINCT address, topic0 FROM read_parquet($file, hive_partitioning = false))
    WHERE NOT regexp_full_match(address, '0x[0-9a-f]{40}') OR NOT regexp_full_match(topic0, '0x[0-9a-f]{64}')
);
