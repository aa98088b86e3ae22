CREATE OR REPLACE TEMP TABLE new_kinds AS
SELECT id, wallet_kind, wallet_kind_evidence FROM kinds JOIN window_accounts USING (address);

CREATE OR REPLACE TEMP TABLE old_kinds AS SELECT id FROM wallet_kinds SEMI JOIN window_accounts USING (id);

INSERT INTO changed_wallets
SELECT id FROM (SELECT id FROM new_kinds UNION ALL FROM old_kinds) GROUP BY id HAVING count(*) = 1;

-- A wallet changed back, before a publish had come to regroup it.
DELETE FROM changed_wallets WHERE id IN (SELECT id FROM changed_wallets GROUP BY id HAVING count(*) = 2);

DELETE FROM wallet_kinds WHERE id IN (FROM old_kinds);
INSERT INTO wallet_kinds FROM new_kinds;
