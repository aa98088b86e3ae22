-- An outdated forecaster cannot be run, so what it last said stays. So do its audiences, less unusual wallets.
CREATE OR REPLACE TEMP VIEW carried AS FROM previous.wallet_forecasts SEMI JOIN published.packed.forecast USING (model_version);

INSERT INTO published.packed.forecast
SELECT forecast_from, forecast_to, model_version FROM previous.wallet_forecasts WHERE model_version = $outdated LIMIT 1;

INSERT INTO published.packed.offers SELECT row_number() OVER (), contract, NULL FROM (SELECT DISTINCT contract FROM carried);

INSERT INTO published.packed.lists
SELECT wallet, list, [entry[2] FOR entry IN entries], [entry[3] FOR entry IN entries]
FROM (
    SELECT wallet, list, list_sort(list((rank, offer, probability))) AS entries
    FROM carried JOIN published.packed.offers USING (contract)
    GROUP BY ALL
)
ORDER BY wallet, list;

INSERT INTO published.dapp_audiences
SELECT * REPLACE (row_number() OVER (PARTITION BY dapp ORDER BY rank) AS rank)
FROM previous.dapp_audiences
WHERE model_version = $outdated AND wallet NOT IN (SELECT address FROM published.accounts WHERE wallet_kind IS NOT NULL)
ORDER BY dapp, rank;
