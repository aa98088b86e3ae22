-- The window's contracts, by usage or by category.
SELECT
    coalesce(if($by = 'usage', usage, category), '') AS name,
    count(*) AS contracts,
    sum(calls) AS calls,
    coalesce(sum(calls) FILTER (if($by = 'usage', usage_origin, origin) = 'model'), 0) AS calls_by_model
FROM contract_categories
GROUP BY 1;
