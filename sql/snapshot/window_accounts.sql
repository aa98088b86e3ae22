-- The accounts of the window, typed as of its end.
CREATE OR REPLACE TEMP TABLE window_accounts AS
SELECT * FROM account_types($until) SEMI JOIN active_ids($since, $until) USING (id);

CREATE OR REPLACE TEMP TABLE coded AS SELECT id, address FROM window_accounts WHERE contract_since IS NOT NULL;
