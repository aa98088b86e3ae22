INSERT INTO published.contract_events
WITH logged AS MATERIALIZED (
    SELECT id, topic0, sum(emitted) AS emitted, sum(caused) AS caused
    FROM events
    WHERE period_start >= $since
    GROUP BY ALL
),

named AS (
    SELECT topic0, arg_min(signature, (length(signature), signature)) AS signature
    FROM (
        SELECT address_bytes(key) AS topic0, signature FROM builtin_signatures
        UNION ALL SELECT topic0, signature FROM event_signatures SEMI JOIN logged USING (topic0)
    )
    GROUP BY topic0
)

SELECT address_text(address), address_text(topic0), signature, emitted, caused
FROM logged JOIN addresses USING (id) LEFT JOIN named USING (topic0)
ORDER BY address, greatest(emitted, caused) DESC, topic0;
