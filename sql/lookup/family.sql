SELECT own.address, relation, shared, count(*) AS contracts
FROM (FROM contract_families WHERE address IN ($addresses)) AS own
JOIN contract_families USING (relation, shared)
GROUP BY own.address, relation, shared
ORDER BY list_position(['implementation', 'code', 'factory', 'deployer'], relation);
