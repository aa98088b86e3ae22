WITH placed AS (SELECT folder, sum(rows) AS rows FROM import_links GROUP BY folder),

reach AS (
    SELECT folder, kind, period FROM import_pieces WHERE period IS NOT NULL
    UNION ALL
    SELECT folder, kind, link.period FROM import_links AS link JOIN import_pieces USING (folder)
),

waiting AS (
    SELECT kind, import_id, piece.rows - coalesce(placed.rows, 0) AS rows, first_block, last_block
    FROM import_pieces AS piece LEFT JOIN placed USING (folder)
    WHERE period IS NULL
        AND (kind IN ('transactions', 'traces', 'logs', 'receipts') OR kind = 'contracts' AND first_block IS NOT NULL)
    UNION ALL
    SELECT 'top-level traces', import_id, top_level, first_block, last_block
    FROM import_pieces
    WHERE folder IN (SELECT folder FROM reach WHERE kind = 'traces') AND folder NOT IN (
        SELECT folder FROM reach WHERE period IN (SELECT period FROM reach WHERE kind = 'transactions')
    )
)

SELECT waiting.kind, sum(waiting.rows), count(DISTINCT import_id), min(path), min(first_block), max(last_block)
FROM waiting JOIN imports ON id = import_id
WHERE waiting.rows > 0
GROUP BY 1
ORDER BY 1;
