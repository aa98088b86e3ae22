SELECT id AS node, dapp FROM coded JOIN resolved_labels USING (address) WHERE dapp IS NOT NULL;
