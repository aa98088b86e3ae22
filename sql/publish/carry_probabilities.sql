INSERT INTO published.contract_probabilities
FROM previous.contract_probabilities
WHERE address IN (SELECT address_text(address) FROM categories WHERE model_version = $outdated);
