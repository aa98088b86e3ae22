INSERT INTO published.accounts
WITH sent AS (
    SELECT from_id AS id, sum(tx_count)::BIGINT AS tx_sent, sum(value_wei) AS wei_sent, max(last_seen) AS last_seen
    FROM window_pairs
    GROUP BY from_id
),

code_seen AS (
    SELECT id, max(seen_at) AS last_seen
    FROM (SELECT period_start, id, seen_at FROM code UNION ALL SELECT period_start, id, first_seen FROM events)
    WHERE period_start >= $since
    GROUP BY id
)

SELECT
    address_text(address), if(is_contract, 'ca', 'eoa'), type_evidence, wei,
    coalesce(tx_sent, 0), coalesce(tx_received, 0), coalesce(wei_sent, 0), coalesce(wei_received, 0),
    first_seen, greatest(sent.last_seen, received.last_seen, code_seen.last_seen),
    address_text(deployer), address_text(factory), dapp, dapp_category, wallet_kind, wallet_kind_evidence, name
FROM window_accounts
LEFT JOIN sent USING (id)
LEFT JOIN received USING (id)
LEFT JOIN code_seen USING (id)
LEFT JOIN last_creations USING (id)
LEFT JOIN wallet_kinds USING (id)
LEFT JOIN account_labels USING (address)
LEFT JOIN balances USING (address)
ORDER BY address;
