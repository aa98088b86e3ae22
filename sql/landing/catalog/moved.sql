-- The transactions that another period has the better claim to.
SELECT DISTINCT kind, transaction_key
FROM import_pieces AS here JOIN import_moves AS move USING (folder)
WHERE period = :period AND period <> (
    SELECT rival.period
    FROM import_moves AS claim JOIN import_pieces AS rival USING (folder)
    WHERE claim.transaction_key = move.transaction_key AND rival.kind = here.kind
    ORDER BY claim.rank DESC, rival.period DESC
    LIMIT 1
)
ORDER BY 1, 2;
