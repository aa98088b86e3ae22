-- The published answers of the snapshot's contracts, in order of node.
SELECT category, usage FROM categories SEMI JOIN coded USING (id) ORDER BY address;
