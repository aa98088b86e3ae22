-- An outdated forecaster cannot be run, so what it last said stays. So do its audiences, less unusual wallets.
INSERT INTO published.wallet_forecasts BY NAME FROM previous.wallet_forecasts WHERE model_version = $outdated;

INSERT INTO published.dapp_audiences
SELECT * REPLACE (row_number() OVER (PARTITION BY dapp ORDER BY rank) AS rank)
FROM previous.dapp_audiences
WHERE model_version = $outdated AND wallet NOT IN (SELECT address FROM published.accounts WHERE wallet_kind IS NOT NULL)
ORDER BY dapp, rank;
