-- Whether the period has all its transactions: true or false where its blocks tell, else NULL.
WITH declared AS (
    SELECT block_number, max(transaction_count) AS declared, max(block_timestamp) AS time FROM blocks_landed GROUP BY 1
),

seen AS (SELECT block_number, count(*) AS seen FROM transactions_known GROUP BY 1),

edges AS (
    SELECT
        bool_or(block_number IS NULL) AS unnumbered,
        bool_or(coalesce(seen, 0) < declared) AS short,
        count(declared) = count(*) AS all_declared,
        count(*) = max(block_number) - min(block_number) + 1 AS unbroken,
        -- The time at either end in which a block could be missing.
        greatest(
            if($follows, -1, epoch(min(time) - $start)),
            if($precedes, -1, epoch($end - max(time)) - 1)
        ) AS open_seconds
    FROM declared FULL JOIN seen USING (block_number)
)

SELECT
    CASE
        WHEN unnumbered THEN NULL
        WHEN short THEN false
        WHEN NOT all_declared THEN NULL
        WHEN NOT unbroken OR open_seconds > 600 THEN false
        WHEN open_seconds < $slot_seconds THEN true
    END
FROM edges;
