-- Withdraws what periods have shown of each address, and names the tables that are kept by period.
UPDATE addresses SET
    first_seen = NULL, sent_at = NULL, delegated_at = NULL, created_at = NULL, code_at = NULL, called_at = NULL,
    ran_at = NULL, emitted_at = NULL;
UPDATE home SET period = NULL;

SELECT DISTINCT table_name FROM duckdb_columns()
WHERE database_name = current_database() AND column_name IN ('period_start', 'forecast_to');
