SELECT
    wallet, list, rank::INTEGER AS rank, contract, round(chance::DOUBLE, 9) AS probability, forecast_from, forecast_to,
    model_version, round(chance::DOUBLE / nullif(base_rate, 0), 2) AS lift
FROM (
    SELECT
        wallet, list, unnest(range(1, len(offers) + 1)) AS rank, unnest(offers) AS offer,
        unnest(probabilities) AS chance
    FROM packed.lists
)
JOIN packed.offers USING (offer), packed.forecast
