-- What several published tables read. A call is one that succeeded and made no contract.
CREATE OR REPLACE TEMP TABLE window_pairs AS
SELECT
    from_id, to_id, internal, sum(tx_count)::BIGINT AS tx_count, sum(failed_count)::BIGINT AS failed_count,
    sum(tx_count - failed_count - creations)::BIGINT AS calls, bool_or(delegated) AS delegated,
    sum(value_wei) AS value_wei, min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM pairs
WHERE period_start >= $since
GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE received AS
SELECT
    to_id AS id, sum(tx_count)::BIGINT AS tx_received, sum(value_wei) AS wei_received,
    max(last_seen) AS last_seen,
    count(*) FILTER (NOT internal AND calls > 0) AS users,
    sum(if(internal, 0, calls))::BIGINT AS calls,
    sum(if(internal, calls, 0))::BIGINT AS internal_calls
FROM window_pairs
WHERE to_id IS NOT NULL
GROUP BY to_id;

CREATE OR REPLACE TEMP TABLE last_creations AS
SELECT DISTINCT ON (id) id, deployer, factory
FROM creations SEMI JOIN coded USING (id)
ORDER BY id, created_at DESC, deployer, factory;
