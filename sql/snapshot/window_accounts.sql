-- The accounts of the window, typed as of its end. An account's rowid is its place in order of address.
SET VARIABLE ids = (SELECT coalesce(max(id), 0) FROM addresses);
SET VARIABLE active = (SELECT bitstring_agg(id, 0, getvariable('ids')) FROM active_ids($since, $until));

CREATE OR REPLACE TEMP TABLE window_accounts AS
SELECT *
FROM account_types($until) LEFT JOIN balances USING (address)
WHERE get_bit(getvariable('active'), id) = 1
ORDER BY address;

CREATE OR REPLACE TEMP TABLE coded AS SELECT id, address FROM window_accounts WHERE contract_since IS NOT NULL;
