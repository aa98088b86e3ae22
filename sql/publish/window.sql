-- What several published tables read.
CREATE OR REPLACE TEMP TABLE received AS
SELECT
    to_id AS id, sum(tx_count)::BIGINT AS tx_received, sum(value_wei) AS wei_received, max(last_seen) AS last_seen
FROM pairs
WHERE period_start >= $since AND to_id IS NOT NULL
GROUP BY to_id;

CREATE OR REPLACE TEMP TABLE last_creations AS
SELECT DISTINCT ON (id) id, deployer, factory
FROM creations SEMI JOIN coded USING (id)
ORDER BY id, created_at DESC, deployer, factory;

-- The next two are filled with account_pairs. This has the calls to each contract, and its calls outward.
CREATE OR REPLACE TEMP TABLE contacts (
    id INTEGER, outward BOOLEAN, internal BOOLEAN, other INTEGER, calls BIGINT, last_second UINTEGER
);

CREATE OR REPLACE TEMP TABLE delegated_pairs (from_id INTEGER, to_id INTEGER, tx_count BIGINT);
