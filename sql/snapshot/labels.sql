SELECT id AS node, category, usage, dapp, name, origin
FROM coded JOIN resolved_labels USING (address)
WHERE category IS NOT NULL;
