INSERT INTO published.wallet_forecasts
SELECT
    address_text(wallet), list, rank, contract_text, round(probability::DOUBLE, 9), $forecast_from, $forecast_to,
    $forecaster, round(probability::DOUBLE / nullif(base_rate, 0), 2)
FROM forecasts JOIN (SELECT *, address_text(contract) AS contract_text FROM base_rates) USING (contract, list);
