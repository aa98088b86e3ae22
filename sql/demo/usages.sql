-- The busiest contract of each usage that has no label, and that the model named.
SELECT address, usage, usage_probability AS probability, category, users
FROM contract_categories
WHERE usage_origin = 'model' AND origin = 'model'
QUALIFY row_number() OVER (PARTITION BY usage ORDER BY users DESC, address) = 1
ORDER BY users DESC, address;
