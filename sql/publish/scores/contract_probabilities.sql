INSERT INTO published.contract_probabilities
SELECT address, unnest($categories::VARCHAR[]), round(unnest(probabilities)::DOUBLE, 8)
FROM (
    SELECT address_text(address) AS address, probabilities::FLOAT[] AS probabilities
    FROM scored
    WHERE predicted_category IS NOT NULL
    ORDER BY scored.address
);
