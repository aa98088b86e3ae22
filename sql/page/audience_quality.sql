-- How the forecaster's audiences did at its gate, and how the newest that were judged turned out.
SELECT
    max(value) FILTER (model_version = $version AND split = 'held-out' AND model = 'ethgraph') AS held_out,
    max(value) FILTER (model_version = $version AND split = 'held-out' AND model = 'co_use') AS co_use,
    arg_max(value, split) FILTER (split LIKE 'realised:%' AND model = 'ethgraph') AS realised
FROM model_metrics
WHERE metric = 'audience_recall';
