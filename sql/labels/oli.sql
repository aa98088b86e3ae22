-- GoogleSQL. The trusted attesters' labels for the chain, and their revocations, that changed since a time.
-- A revoked label leaves `labels`, and shows only in `attestations`.
SELECT id, LOWER(address) AS address, tag_id, tag_value, time_created, last_updated_time, FALSE AS revoked
FROM `{dataset}.labels`
WHERE chain_id = @chain
    AND tag_id IN ('usage_category', 'owner_project', 'contract_name')
    AND LOWER(attester) IN UNNEST(@attesters)
    AND COALESCE(last_updated_time, time_created) >= @since

UNION ALL

SELECT id, '', '', '', time_created, last_updated_time, TRUE
FROM `{dataset}.attestations`
WHERE chain_id = @chain
    AND revoked
    AND LOWER(attester) IN UNNEST(@attesters)
    AND COALESCE(last_updated_time, time_created) >= @since
