SELECT *
FROM (SELECT *, count(*) OVER () AS total FROM review_queue ORDER BY priority DESC, address LIMIT $limit OFFSET $offset)
JOIN contract_categories USING (address)
ORDER BY priority DESC, address;
