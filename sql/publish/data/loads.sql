INSERT INTO published.loads
SELECT
    period_start, source, transactions, traces, complete, exact, bytes_billed, loaded_at, logs, last_seen,
    period_start IN (FROM thin)
FROM loads
ORDER BY period_start;
