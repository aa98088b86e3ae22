WITH typed AS (
    SELECT
        *,
        CASE
            WHEN trace_type IN ('create', 'suicide', 'reward') THEN trace_type
            WHEN coalesce(trace_type, call_type) IS NOT NULL THEN 'call'
            WHEN from_address IS NULL AND hash IS NULL THEN 'reward'
            WHEN to_address IS NULL THEN 'create'
            ELSE 'call'
        END AS kind,
        coalesce(status = 0 OR is_error, false)
            OR coalesce(error NOT IN ('0', 'false', 'False'), false) AS failed,
        coalesce(value, greatest(ether_in, ether_out), 0) AS amount
    FROM fields
)

SELECT
    transaction_key(hash) AS transaction_key,
    if(kind = 'reward', NULL, from_address) AS from_address,
    if(kind = 'create', coalesce(created, to_address), to_address) AS to_address,
    -- A call can ask for more ether than there is, and fail for it.
    if(failed AND NOT is_possible(amount), 0, amount) AS wei,
    rounded,
    nullif(input, '') AS input,
    kind AS trace_type,
    if(kind = 'call', coalesce(call_type, typed.trace_type, 'call'), NULL) AS call_type,
    gas_used,
    -- NULL is the top of the call tree, and ? a place in it that the file does not give.
    CASE
        WHEN kind = 'reward' THEN NULL
        WHEN trace_address <> '' THEN trace_address
        WHEN NOT getvariable('addressed') THEN '?'
    END AS trace_address,
    if(failed, 0, 1)::BIGINT AS status,
    transaction_index,
    CASE
        WHEN NOT is_possible(wei) THEN 'value'
        WHEN ether_in IS NULL AND ether_out = 0 THEN 'ether_in'
        WHEN ether_out IS NULL AND ether_in = 0 THEN 'ether_out'
        WHEN block_timestamp IS NULL AND block_number IS NULL THEN 'block_timestamp'
        WHEN kind = 'reward' THEN NULL
        WHEN hash IS NULL AND (block_number IS NULL OR transaction_index IS NULL) THEN 'hash'
        WHEN typed.from_address IS NULL THEN 'from_address'
        WHEN typed.to_address IS NULL AND kind = 'call' THEN 'to_address'
    END AS fault,
    COLUMNS('^(row|block_.*|chain_id|l1_fee|unreadable)$')
FROM typed;
