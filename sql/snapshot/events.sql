SELECT id AS node, topic_number(topic0) AS topic, topics, sum(emitted)::BIGINT AS emitted, sum(caused)::BIGINT AS caused
FROM events SEMI JOIN coded USING (id)
WHERE period_start = $start
GROUP BY ALL;
