-- Whether other periods hold the blocks just before and just after this one's.
SELECT
    EXISTS (SELECT 1 FROM import_pieces WHERE last_block = own.first - 1 AND period < :period),
    EXISTS (SELECT 1 FROM import_pieces WHERE first_block = own.last + 1 AND period > :period)
FROM (
    SELECT min(first_block) AS first, max(last_block) AS last
    FROM import_pieces
    WHERE period = :period AND kind = 'blocks'
) AS own;
