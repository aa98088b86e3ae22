-- What labels say of each account. A wallet has only a name.
CREATE OR REPLACE TEMP VIEW account_labels AS
SELECT
    address, if(id IS NULL, NULL, dapp) AS dapp, if(id IS NULL, NULL, category) AS dapp_category, name
FROM resolved_labels LEFT JOIN known_contracts USING (address);
