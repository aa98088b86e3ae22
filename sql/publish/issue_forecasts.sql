-- Keeps what is published, to judge it later: every wallet's lists, or past $sample wallets, those of
-- a sample that depends on the address alone.
DELETE FROM issued_forecasts WHERE model_version = $forecaster AND forecast_from = $forecast_from;
DELETE FROM issued_audiences WHERE model_version = $forecaster AND forecast_from = $forecast_from;
DELETE FROM realised_forecasts WHERE model_version = $forecaster AND forecast_from = $forecast_from;
DELETE FROM realised_audiences WHERE model_version = $forecaster AND forecast_from = $forecast_from;

INSERT INTO issued_forecasts
WITH sampled AS MATERIALIZED (
    SELECT id, address
    FROM addresses
    WHERE address IN (SELECT wallet FROM forecasts WHERE list = 'all' ORDER BY md5_number(wallet) LIMIT $sample)
)
SELECT $forecaster, $since, $forecast_from, $forecast_to, if(is_new, 'new', 'all'), wallet_id, contract_ids
FROM (
    SELECT is_new, wallet_id, list(contract_id) AS contract_ids
    FROM (
        SELECT list = 'new' AS is_new, id AS wallet_id, unnest(offers) AS offer
        FROM forecasts JOIN sampled ON wallet = address
    )
    JOIN (SELECT offer, id AS contract_id FROM base_rates JOIN coded ON contract = address) USING (offer)
    GROUP BY ALL
);

INSERT INTO issued_audiences
SELECT $forecaster, $forecast_from, dapp, part, id
FROM (
    SELECT dapp, 'contract' AS part, contract AS address FROM dapp_contracts
    UNION ALL SELECT dapp, 'ethgraph', wallet FROM audiences WHERE rank <= $judged_ranks
    UNION ALL SELECT dapp, 'co_use', wallet FROM co_use_audiences WHERE rank <= $judged_ranks
)
JOIN addresses USING (address);
