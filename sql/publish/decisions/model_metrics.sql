INSERT INTO published.model_metrics
WITH realised AS (
    SELECT model_version, forecast_from, 'ethgraph' AS model, figure || '_' || list AS metric, value
    FROM (SELECT * REPLACE (wallets::DOUBLE AS wallets) FROM realised_forecasts)
    UNPIVOT (value FOR figure IN (wallets, hit_rate, recall))
    UNION ALL
    SELECT model_version, forecast_from, model, 'audience_' || figure, value
    FROM (SELECT * REPLACE (new_users::DOUBLE AS new_users) FROM realised_audiences)
    UNPIVOT (value FOR figure IN (new_users, recall))
)

SELECT model_version, task, split, model, metric, value
FROM (
    SELECT * FROM metrics
    UNION ALL
    SELECT model_version, 'realised:' || strftime(forecast_from, '%Y-%m-%dT%H:%M'), model, metric, value FROM realised
)
JOIN runs USING (model_version)
ORDER BY ALL;
