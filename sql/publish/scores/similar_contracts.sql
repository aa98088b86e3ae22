INSERT INTO published.similar_contracts
SELECT address_text(address), rank, address_text(similar_address), round(similarity::DOUBLE, 4)
FROM likenesses
ORDER BY address, rank;
