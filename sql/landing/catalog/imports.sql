-- A file without times has those that its partners gave it.
SELECT imports.*, coalesce(first_time, linked.first) AS first, coalesce(last_time, linked.last) AS last
FROM imports
LEFT JOIN (
    SELECT import_id, min(first_time) AS first, max(last_time) AS last
    FROM import_links JOIN import_pieces USING (folder)
    GROUP BY 1
) AS linked ON import_id = id
ORDER BY id;
