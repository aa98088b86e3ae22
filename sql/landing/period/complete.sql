-- Whether each period has all its transactions: true or false where its blocks tell, else NULL. `$follows`
-- and `$precedes` list the periods whose neighbours hold the block just before, and just after, their own.
WITH declared AS (
    SELECT piece AS period, block_number, max(transaction_count) AS declared, max(block_timestamp) AS time
    FROM blocks_landed
    GROUP BY 1, 2
),

seen AS (
    SELECT piece_of(block_timestamp, NULL, $seconds) AS period, block_number, count(*) AS seen
    FROM transactions_known
    GROUP BY 1, 2
),

edges AS (
    SELECT
        period,
        bool_or(block_number IS NULL) AS unnumbered,
        bool_or(coalesce(seen, 0) < declared) AS short,
        count(declared) = count(*) AS all_declared,
        count(*) = max(block_number) - min(block_number) + 1 AS unbroken,
        -- The time at either end in which a block could be missing.
        greatest(
            if(period IN $follows::BIGINT[], -1, epoch(min(time)) - period),
            if(period IN $precedes::BIGINT[], -1, period + $seconds - epoch(max(time)) - 1)
        ) AS open_seconds
    FROM declared FULL JOIN seen USING (period, block_number)
    GROUP BY period
)

SELECT
    period,
    CASE
        WHEN unnumbered THEN NULL
        WHEN short THEN false
        WHEN NOT all_declared THEN NULL
        WHEN NOT unbroken OR open_seconds > 600 THEN false
        WHEN open_seconds < $slot_seconds THEN true
    END
FROM edges;
