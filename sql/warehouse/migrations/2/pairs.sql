ALTER TABLE pairs ADD creations INTEGER DEFAULT 0;
ALTER TABLE pairs ADD delegated BOOLEAN DEFAULT false;
ALTER TABLE pairs ADD max_nonce BIGINT;
ALTER TABLE pairs ADD deposits INTEGER DEFAULT 0;

CREATE TEMP TABLE made AS
SELECT DISTINCT period_start, maker.id AS from_id, creations.id AS to_id, factory IS NOT NULL AS internal
FROM creations JOIN addresses AS maker ON maker.address = coalesce(factory, deployer);

UPDATE pairs SET creations = 1 FROM made
WHERE (pairs.period_start, pairs.from_id, pairs.to_id, pairs.internal)
    = (made.period_start, made.from_id, made.to_id, made.internal);

-- Format 1 counted a creation as a call.
DELETE FROM activity WHERE (period_start, id) IN (SELECT (period_start, to_id) FROM made);
INSERT INTO activity
SELECT
    period_start, to_id, count(*) FILTER (NOT internal AND calls > 0),
    sum(if(internal, 0, calls)), sum(if(internal, 0, value_wei)),
    sum(if(internal, calls, 0)), sum(if(internal, value_wei, 0))
FROM (SELECT *, tx_count - failed_count - creations AS calls FROM pairs SEMI JOIN made USING (period_start, to_id))
WHERE calls > 0 OR value_wei > 0
GROUP BY period_start, to_id;

INSERT INTO touched SELECT period_start FROM loads;
DROP TABLE made;
