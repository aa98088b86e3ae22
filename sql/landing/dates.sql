-- Each date written in numbers alone, read both ways.
SELECT
    min(row), arg_min(cell, row), min(block_number),
    numeric_date(cell, true) AS day_first, numeric_date(cell, false) AS month_first
FROM (SELECT row, raw_block_timestamp::VARCHAR AS cell, block_number FROM fields)
WHERE is_numeric_date(cell)
GROUP BY day_first, month_first
ORDER BY 1;
