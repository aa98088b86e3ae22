-- Until the scores are kept too, the next publish must start again.
DELETE FROM scoring;

DELETE FROM known_contracts;

INSERT INTO known_contracts
WITH unusual AS (
    SELECT to_id AS id, count(*) AS unusual_users
    FROM window_pairs SEMI JOIN wallet_kinds ON from_id = id
    WHERE NOT internal AND calls > 0
    GROUP BY to_id
)

SELECT
    id, address, first_seen, coalesce(users, 0), coalesce(users, 0) - coalesce(unusual_users, 0),
    coalesce(calls, 0), coalesce(internal_calls, 0)
FROM account_types($until) LEFT JOIN received USING (id) LEFT JOIN unusual USING (id)
WHERE is_contract;
