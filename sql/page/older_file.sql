-- A row if an older release published the file, which then lacks the count of users.
SELECT 1 FROM about WHERE users IS NULL AND calls > 0;
