SELECT from_id AS node, epoch(min(first_seen))::BIGINT AS "at", to_id AS implementation
FROM pairs
WHERE period_start >= $since AND period_start < $until AND delegated AND to_id IS NOT NULL
GROUP BY from_id, to_id;
