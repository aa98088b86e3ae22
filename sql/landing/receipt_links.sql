-- Which periods the transactions of each file of receipts fall in.
WITH placed AS (
    SELECT transaction_key, if(piece >= 0, piece, period) AS period
    FROM transactions LEFT JOIN block_periods USING (block_number)
)

SELECT folder, period, count(*), NULL, NULL, NULL, NULL
FROM receipts JOIN (SELECT DISTINCT * FROM placed WHERE period IS NOT NULL) USING (transaction_key)
GROUP BY ALL;
