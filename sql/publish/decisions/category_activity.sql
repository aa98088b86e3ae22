INSERT INTO published.category_activity
SELECT
    grain, bucket, value, origin, contracts, users, calls, ether(value_wei), internal_calls,
    ether(internal_value_wei), grouped_at, ordinary_users
FROM group_activity
WHERE level = 'category'
ORDER BY ALL;
