-- Whether the wei went through a spreadsheet that wrote zeros for all but 15 digits: several values have
-- just that many, and none has more.
SELECT max(significant_digits(wei)) = 15
    AND count(*) FILTER (significant_digits(wei) = 15 AND wei > 1e15) >= 3
FROM (SELECT wei FROM landed LIMIT 100000);
