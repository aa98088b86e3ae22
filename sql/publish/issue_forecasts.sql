-- Keeps what is published, to judge it later: every wallet's lists, or past $sample wallets, those of
-- a sample that depends on the address alone.
DELETE FROM issued_forecasts WHERE model_version = $forecaster AND forecast_from = $until;
DELETE FROM realised_forecasts WHERE model_version = $forecaster AND forecast_from = $until;

INSERT INTO issued_forecasts
WITH sampled AS MATERIALIZED (
    SELECT id, address
    FROM window_accounts
    WHERE address IN (
        SELECT wallet FROM forecasts WHERE rank = 1 AND list = 'all' ORDER BY md5_number(wallet) LIMIT $sample
    )
)
SELECT $forecaster, $since, $until, $forecast_to, list, sampled.id, coded.id
FROM forecasts JOIN sampled ON wallet = sampled.address JOIN coded ON contract = coded.address;
