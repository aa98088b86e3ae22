CREATE TEMP VIEW traces_known AS
SELECT traces.* REPLACE (if(undone_key IS NULL, status, 0) AS status)
FROM traces_matched AS traces
LEFT JOIN undone ON transaction_key = undone_key AND trace_address = undone_address;
