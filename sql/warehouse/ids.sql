-- An id for each staged address.
CREATE OR REPLACE TEMP TABLE period_ids AS
SELECT
    key,
    address,
    coalesce(id, (SELECT coalesce(max(id), 0) FROM addresses) + sum((id IS NULL)::INTEGER)
        OVER (ROWS UNBOUNDED PRECEDING))::INTEGER AS id,
    id IS NULL AS is_new
FROM staged_addresses LEFT JOIN addresses USING (address);
