-- Which periods the rows without a time fall in. Any dated row gives its block's time.
CREATE OR REPLACE TEMP TABLE block_periods AS
SELECT block_number, min(piece) AS period, min(block_timestamp) AS time
FROM dated
WHERE block_number IS NOT NULL
GROUP BY 1;

SELECT folder, period, count(*), min(block_number), max(block_number), min(time)::VARCHAR, max(time)::VARCHAR
FROM undated JOIN block_periods USING (block_number)
GROUP BY ALL;
