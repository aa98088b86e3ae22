-- How a file writes its numbers, from the cells that can be read in one way only.
SELECT
    count(*) FILTER (regexp_matches(cell, '^0,\d|\d,\d\d?\b|\d,\d{4}|\d,\d+[eE]|\.\d{3}[.,]\d')) AS commas,
    count(*) FILTER (regexp_matches(cell, '^0\.\d|\d\.\d\d?\b|\d\.\d{4}|\d\.\d+[eE]|,\d{3}[.,]\d')) AS points
FROM number_cells;
