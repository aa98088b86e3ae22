SELECT id AS node, wallet_kind
FROM window_accounts JOIN resolved_labels USING (address)
WHERE wallet_kind IS NOT NULL;
