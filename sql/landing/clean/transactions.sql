-- Each file here turns `fields` into landing's columns, and names in `fault` the field that spoils a row.
SELECT
    transaction_key(hash) AS transaction_key,
    from_address,
    to_address,
    coalesce(value, ether_shown, greatest(ether_in, ether_out)) AS wei,
    rounded,
    coalesce(nullif(input, ''), read_selector(method)) AS input,
    gas,
    gas_price,
    nonce,
    transaction_index,
    gas_used,
    if(to_address IS NULL, created, NULL) AS created,
    least(status, 1 - is_error::BIGINT) AS status,
    CASE
        WHEN hash IS NULL THEN 'hash'
        WHEN from_address IS NULL THEN 'from_address'
        WHEN wei IS NULL OR NOT is_possible(wei) THEN 'value'
        WHEN ether_in IS NULL AND ether_out = 0 THEN 'ether_in'
        WHEN ether_out IS NULL AND ether_in = 0 THEN 'ether_out'
        WHEN block_timestamp IS NULL AND block_number IS NULL THEN 'block_timestamp'
    END AS fault,
    COLUMNS('^(row|block_.*|chain_id|l1_fee|unreadable)$')
FROM fields;
