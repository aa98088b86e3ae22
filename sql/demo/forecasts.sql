-- The forecast of the wallet that sent the most transactions.
WITH busiest AS (
    SELECT address AS wallet
    FROM accounts
    WHERE address IN (SELECT wallet FROM wallet_forecasts)
    ORDER BY tx_sent DESC, address
    LIMIT 1
)

SELECT forecast.wallet, forecast.list, forecast.contract, known.usage, forecast.probability, forecast.lift
FROM wallet_forecasts AS forecast
JOIN busiest USING (wallet)
LEFT JOIN contract_categories AS known ON known.address = forecast.contract
WHERE forecast.rank <= 3
ORDER BY forecast.list, forecast.rank;
