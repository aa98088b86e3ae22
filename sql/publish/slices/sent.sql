-- A call is one that succeeded and made no contract.
SELECT
    from_id AS id, to_id, internal, tx_count, failed_count, tx_count - failed_count - creations AS calls, delegated,
    value_wei, first_seen, last_seen
FROM pairs
WHERE period_start >= $since;
