INSERT INTO published.dapp_audiences
SELECT dapp, rank, address_text(wallet), round(probability::DOUBLE, 9), $forecast_from, $forecast_to, $forecaster
FROM audiences;
