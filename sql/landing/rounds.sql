-- The files whose wei went through a spreadsheet that wrote zeros for all but 15 digits: several values have
-- just that many, and none has more.
SELECT file
FROM (SELECT file, wei FROM landed LIMIT $rows)
GROUP BY file
HAVING max(significant_digits(wei)) = 15 AND count(*) FILTER (significant_digits(wei) = 15 AND wei > 1e15) >= 3;
