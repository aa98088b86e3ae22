-- For the files that have no times of their own.
CREATE OR REPLACE TEMP TABLE block_times AS
SELECT number AS timed_block, min(timestamp) AS mined_at FROM blocks GROUP BY number;
