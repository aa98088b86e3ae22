CREATE OR REPLACE TEMP TABLE tokens AS
SELECT id, address_text(address) AS address, symbol, decimals
FROM (FROM addresses SEMI JOIN token_transfers USING (id)) LEFT JOIN resolved_labels USING (address);

INSERT INTO published.token_activity BY NAME SELECT * EXCLUDE (id) FROM token_transfers JOIN tokens USING (id);
