-- In this order, a lookup of one sender reads one row group.
SELECT
    any_value(id) AS from_id, to_id, internal, sum(tx_count)::BIGINT AS tx_count, sum(failed_count)::BIGINT AS failed_count,
    sum(calls)::BIGINT AS calls, bool_or(delegated) AS delegated, sum(value_wei) AS value_wei,
    min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM slice_sent
WHERE to_id IS NOT NULL
GROUP BY place, to_id, internal
ORDER BY place;
