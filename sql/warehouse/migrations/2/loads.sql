ALTER TABLE loads ADD logs BIGINT;
ALTER TABLE loads ADD last_seen TIMESTAMP;
UPDATE loads SET last_seen = newest
FROM (SELECT period_start AS start, max(last_seen) AS newest FROM pairs GROUP BY ALL)
WHERE period_start = start;
