INSERT INTO published.category_history
SELECT address_text(address), category, origin, valid_from, valid_to, model_version, usage, usage_origin
FROM category_history JOIN addresses USING (id)
ORDER BY address, valid_from;
