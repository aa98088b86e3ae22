-- Keeps in `checked` only the files that have no fault, and gives the others.
CREATE OR REPLACE TABLE checked_rows AS FROM checked;

CREATE OR REPLACE VIEW checked AS
FROM checked_rows WHERE file NOT IN (SELECT file FROM checked_rows WHERE fault IS NOT NULL);

SELECT DISTINCT file FROM checked_rows WHERE fault IS NOT NULL;
