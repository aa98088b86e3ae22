SELECT id, last_seen, last_creations.* EXCLUDE (id)
FROM (
    SELECT id, max(seen_at) AS last_seen
    FROM (SELECT period_start, id, seen_at FROM code UNION ALL SELECT period_start, id, first_seen FROM events)
    WHERE period_start >= $since
    GROUP BY id
)
FULL JOIN last_creations USING (id);
