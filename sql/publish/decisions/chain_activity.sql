INSERT INTO published.chain_activity
SELECT grain, bucket, contracts, users, ordinary_users, calls FROM group_activity WHERE level = 'chain' ORDER BY ALL;
