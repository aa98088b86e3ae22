INSERT INTO published.usage_activity
-- Shares are whole billionths, so that their sums do not depend on the order of rows.
WITH shares AS (
    SELECT id, guesses.usage, coalesce(1e9 * guesses.probability / sum(guesses.probability) OVER (PARTITION BY id), 1e9)::BIGINT AS share
    FROM categories LEFT JOIN usage_probabilities AS guesses USING (id)
    WHERE categories.usage IS NULL
),

spread AS (
    SELECT grain, bucket, usage, sum(billionths) / 1e9 AS spread_calls
    FROM (
        SELECT period_start, usage, sum(calls * share) AS billionths
        FROM activity JOIN shares USING (id)
        WHERE calls > 0
        GROUP BY ALL
    )
    JOIN bucket_periods USING (period_start)
    GROUP BY ALL
),

counted AS (
    SELECT grain, bucket, value AS usage, contracts, users, ordinary_users, calls, value_wei
    FROM group_activity
    WHERE level = 'usage'
)

SELECT
    grain, bucket, usage, coalesce(sum(contracts), 0), coalesce(sum(users), 0), coalesce(sum(ordinary_users), 0),
    coalesce(sum(calls), 0),
    round(coalesce(sum(calls) FILTER (usage IS NOT NULL), 0) + coalesce(sum(spread_calls), 0), 6),
    coalesce(ether(sum(value_wei)), 0)
FROM (FROM counted UNION ALL BY NAME FROM spread)
GROUP BY grain, bucket, usage
ORDER BY grain, bucket, usage;
