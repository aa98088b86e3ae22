INSERT INTO published.contract_activity
WITH unusual AS (
    SELECT period_start, to_id AS id, count(*) AS unusual_users
    FROM pairs SEMI JOIN wallet_kinds ON from_id = wallet_kinds.id SEMI JOIN known_contracts ON to_id = known_contracts.id
    WHERE NOT internal AND tx_count > failed_count + creations
    GROUP BY ALL
)

SELECT
    period_start, address, users, calls, ether(value_wei), internal_calls, ether(internal_value_wei),
    users - coalesce(unusual_users, 0)
FROM activity
JOIN (SELECT id, address_text(address) AS address FROM known_contracts) USING (id)
LEFT JOIN unusual USING (period_start, id);
