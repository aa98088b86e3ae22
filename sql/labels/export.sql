-- Over the published file: the Open Labels Initiative's bulk-label columns, then where each answer is from.
WITH answered AS (
    SELECT
        *,
        round(if(usage_origin = 'model', usage_probability, NULL), 4) AS usage_guess,
        round(if(origin = 'model' AND category = predicted_category, probability, NULL), 4) AS category_guess
    FROM contract_categories
    WHERE category IS NOT NULL OR usage IS NOT NULL
)

SELECT
    address,
    (SELECT 'eip155:' || chain_id FROM about) AS chain_id,
    name AS contract_name,
    dapp AS owner_project,
    usage AS usage_category,
    if(usage IS NULL, answered.origin, usage_origin) AS origin,
    if(usage IS NULL, category_guess, usage_guess) AS probability,
    category,
    answered.origin AS category_origin,
    category_guess AS category_probability
FROM answered
ORDER BY calls DESC, address
