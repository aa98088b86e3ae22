-- The cleaned rows, with the faults that every kind can have.
SELECT
    * EXCLUDE (fault, unreadable, chain_id, l1_fee),
    CASE
        WHEN unreadable IS NOT NULL THEN unreadable
        WHEN chain_id > 1 THEN 'chain_id'
        WHEN l1_fee > 0 THEN 'l1_fee'
        ELSE fault
    END AS fault
FROM cleaned;
