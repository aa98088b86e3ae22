-- The periods that landing has rows for. Blocks alone make none.
SELECT period FROM import_pieces WHERE period IS NOT NULL AND kind <> 'blocks'
UNION
SELECT period FROM import_links
ORDER BY period;
