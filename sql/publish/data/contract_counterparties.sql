INSERT INTO published.contract_counterparties
WITH sides AS (
    SELECT to_id AS id, 'in' AS direction, from_id AS other, calls
    FROM window_pairs SEMI JOIN known_contracts ON to_id = id
    UNION ALL
    SELECT from_id, 'out', to_id, calls FROM window_pairs SEMI JOIN known_contracts ON from_id = id
),

-- Ties go to the lowest address, since ids depend on the order of loads.
busiest AS (
    SELECT sides.id, direction, unnest(min((-calls, address, is_contract), 8)) AS best
    FROM sides JOIN window_accounts ON other = window_accounts.id
    WHERE calls > 0
    GROUP BY sides.id, direction
)

SELECT address_text(address), direction, address_text(best[2]), if(best[3], 'ca', 'eoa'), -best[1]
FROM busiest JOIN known_contracts USING (id)
ORDER BY address, direction, best;
