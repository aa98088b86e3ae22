SELECT id AS node, category, NULL::VARCHAR AS usage, dapp, name, origin
FROM coded JOIN resolved_labels USING (address)
WHERE category IS NOT NULL;
