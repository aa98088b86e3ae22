-- The highest block wins, and among balances without one, the latest import.
SELECT address, arg_max(wei, (coalesce(block_number, -1), turn, wei)) AS eth_balance
FROM facts JOIN import_order USING (folder)
WHERE wei IS NOT NULL
GROUP BY address;
