-- Transactions that the files put in more than one period, as a reorganisation at midnight does.
SELECT transaction_key::VARCHAR, folder, max(2 * (status IS NOT NULL)::INTEGER + (NOT rounded)::INTEGER)
FROM nearby SEMI JOIN (
    SELECT transaction_key FROM nearby GROUP BY 1 HAVING min(piece) < max(piece)
) USING (transaction_key)
GROUP BY 1, 2;
