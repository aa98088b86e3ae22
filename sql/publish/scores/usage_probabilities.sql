INSERT INTO published.usage_probabilities
SELECT address_text(address), usage, probability
FROM usage_probabilities JOIN known_contracts USING (id)
ORDER BY address, probability DESC, usage;
