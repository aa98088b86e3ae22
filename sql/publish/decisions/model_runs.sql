INSERT INTO published.model_runs
SELECT model_version, task, 'default', data_through, status, reason, trained_at FROM runs ORDER BY trained_at;
