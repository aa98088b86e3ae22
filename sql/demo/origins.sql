SELECT usage_origin AS origin, count(*) AS contracts
FROM contract_categories
GROUP BY usage_origin
ORDER BY contracts DESC, usage_origin;
