INSERT INTO published.accounts
WITH sent AS (
    SELECT from_id AS id, sum(tx_count)::BIGINT AS tx_sent, sum(value_wei) AS wei_sent, max(last_seen) AS last_seen
    FROM window_pairs
    GROUP BY from_id
),

code_seen AS (SELECT id, max(seen_at) AS last_seen FROM code WHERE period_start >= $since GROUP BY id),

labelled AS (SELECT id, dapp, category FROM categories WHERE origin IN ('label', 'override'))

SELECT
    address_text(address), if(is_contract, 'ca', 'eoa'), type_evidence, wei,
    coalesce(tx_sent, 0), coalesce(tx_received, 0), coalesce(wei_sent, 0), coalesce(wei_received, 0),
    first_seen, greatest(sent.last_seen, received.last_seen, code_seen.last_seen),
    address_text(deployer), address_text(factory), dapp, category
FROM window_accounts
LEFT JOIN sent USING (id)
LEFT JOIN received USING (id)
LEFT JOIN code_seen USING (id)
LEFT JOIN last_creations USING (id)
LEFT JOIN labelled USING (id)
LEFT JOIN balances USING (address)
ORDER BY address;
