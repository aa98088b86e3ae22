-- Adds the staged logs to their periods, which have none.
CREATE OR REPLACE TEMP TABLE arriving_events AS
SELECT period_start, id, address_bytes(topic0) AS topic0, topics, emitted, caused, first_seen
FROM (
    SELECT
        period_start, key, topic0, topics, sum(emitted) AS emitted, sum(caused) AS caused,
        min(first_seen) AS first_seen
    FROM (
        SELECT period_start, address AS key, topic0, topics, logs AS emitted, 0 AS caused, first_seen
        FROM staged_logs WHERE kind = 'event'
        UNION ALL
        SELECT period_start, recipient, topic0, topics, 0, logs, NULL
        FROM staged_logs WHERE recipient IS NOT NULL
    )
    GROUP BY ALL
)
JOIN period_ids USING (key);

INSERT INTO events FROM arriving_events ORDER BY period_start;

INSERT INTO token_transfers
SELECT period_start, id, kind, logs, senders, recipients, mints, burns, amount
FROM staged_logs JOIN period_ids ON staged_logs.address = key
WHERE kind <> 'event'
ORDER BY period_start;

CREATE OR REPLACE TEMP TABLE emitters AS
SELECT id, address, is_new, min(first_seen) AS emitted_at
FROM period_ids LEFT JOIN arriving_events USING (id)
GROUP BY ALL;

UPDATE addresses AS old SET
    first_seen = least(old.first_seen, new.emitted_at), emitted_at = new.emitted_at
FROM emitters AS new
WHERE old.id = new.id AND NOT new.is_new AND new.emitted_at < coalesce(old.emitted_at, 'infinity');

INSERT INTO addresses BY NAME SELECT id, address, emitted_at AS first_seen, emitted_at FROM emitters WHERE is_new;
