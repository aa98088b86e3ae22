-- The export's signatures that may name a function or an event in the warehouse. A topic begins with the four
-- bytes that would be its selector, so one short key finds both.
WITH functions AS (
    SELECT selector FROM selectors WHERE selector >= 0
    UNION SELECT unnest(selectors) FROM code
    UNION SELECT unnest(selectors) FROM undated_code
),

keys AS (
    SELECT selector, printf('0x%08x', selector) AS key FROM functions
    UNION ALL
    SELECT ('0x' || hex(topic0[:4]))::BIGINT, '0x' || lower(hex(topic0))
    FROM (SELECT DISTINCT topic0 FROM events WHERE topic0 IS NOT NULL)
)

SELECT DISTINCT key, signature
FROM read_parquet($files, hive_partitioning = false)
JOIN keys USING (selector);
