INSERT INTO published.about
SELECT
    $chain, $chain_name, $chain_id, min(period_start), if(count(*) > 0, $until, NULL), max(last_seen),
    (SELECT coalesce(bit_count(bitstring_agg(other, 0, getvariable('ids'))), 0) FROM contacts WHERE NOT internal),
    (SELECT coalesce(sum(calls), 0) FROM known_contracts),
    coalesce(max(traces) > 0, false), count(logs) > 0
FROM loads
WHERE period_start >= $since;
