-- The newest loaded periods, weeks or months, and the whole chain's activity in each.
WITH buckets AS (
    SELECT
        CASE $grain WHEN 'week' THEN date_trunc('week', period_start) WHEN 'month' THEN date_trunc('month', period_start)
            ELSE period_start END::TIMESTAMP AS period_start,
        count(*) FILTER (complete IS NOT false AND thin IS NOT true) AS whole_periods
    FROM loads
    GROUP BY 1
    ORDER BY 1 DESC
    LIMIT $limit
)

SELECT period_start, whole_periods, users, calls
FROM buckets LEFT JOIN (FROM chain_activity WHERE grain = $grain) USING (period_start)
ORDER BY period_start;
