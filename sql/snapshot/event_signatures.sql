SELECT DISTINCT topic_number(topic0) AS topic, signature
FROM event_signatures
WHERE topic0 IN (SELECT topic0 FROM events WHERE period_start >= $since AND period_start < $until)
ORDER BY ALL;
