-- The ledger's side of logs that come after their period.
UPDATE loads SET
    logs = $logs, version = $version, bytes_billed = bytes_billed + $bytes_billed, loaded_at = $now,
    complete = complete AND $complete
WHERE period_start = $start;
INSERT INTO touched VALUES ($start);
