-- Keeps what is published, to judge it later: every wallet's lists, or past $sample wallets, those of
-- a sample that depends on the address alone.
DELETE FROM issued_forecasts WHERE model_version = $forecaster AND forecast_from = $forecast_from;
DELETE FROM issued_audiences WHERE model_version = $forecaster AND forecast_from = $forecast_from;
DELETE FROM realised_forecasts WHERE model_version = $forecaster AND forecast_from = $forecast_from;
DELETE FROM realised_audiences WHERE model_version = $forecaster AND forecast_from = $forecast_from;

INSERT INTO issued_forecasts
WITH sampled AS MATERIALIZED (
    SELECT id, address
    FROM window_accounts
    WHERE address IN (
        SELECT wallet FROM forecasts WHERE rank = 1 AND list = 'all' ORDER BY md5_number(wallet) LIMIT $sample
    )
)
SELECT $forecaster, $since, $forecast_from, $forecast_to, if(is_new, 'new', 'all'), wallet_id, contract_ids
FROM (
    SELECT list = 'new' AS is_new, sampled.id AS wallet_id, list(coded.id) AS contract_ids
    FROM forecasts JOIN sampled ON wallet = sampled.address JOIN coded ON contract = coded.address
    GROUP BY ALL
);

INSERT INTO issued_audiences
SELECT $forecaster, $forecast_from, dapp, part, id
FROM (
    SELECT dapp, 'contract' AS part, contract AS address FROM dapp_contracts
    UNION ALL SELECT dapp, 'ethgraph', wallet FROM audiences WHERE rank <= $judged_ranks
    UNION ALL SELECT dapp, 'co_use', wallet FROM co_use_audiences WHERE rank <= $judged_ranks
)
JOIN window_accounts USING (address);
