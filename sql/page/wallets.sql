SELECT address, name, wallet_kind, tx_sent, count(*) OVER () AS total
FROM (SELECT address, name, wallet_kind, tx_sent FROM accounts WHERE name IS NOT NULL AND account_type = 'eoa')
WHERE list_bool_and([contains(lower(name), word) FOR word IN $words::VARCHAR[]])
ORDER BY tx_sent DESC, address
LIMIT $limit OFFSET $offset;
