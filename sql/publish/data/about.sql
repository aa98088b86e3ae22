INSERT INTO published.about
SELECT
    $chain, $chain_name, $chain_id, min(period_start), if(count(*) > 0, $until, NULL), max(last_seen),
    (
        SELECT count(DISTINCT from_id) FROM window_pairs SEMI JOIN known_contracts ON to_id = id
        WHERE NOT internal AND calls > 0
    ),
    (SELECT coalesce(sum(calls), 0) FROM known_contracts),
    coalesce(max(traces) > 0, false), count(logs) > 0
FROM loads
WHERE period_start >= $since;
