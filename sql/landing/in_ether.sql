-- The files whose amounts are all so small that they must be ether.
SELECT file FROM landed GROUP BY file HAVING max(wei) < 1000000 AND count(*) FILTER (wei > 0) >= 3;
