SELECT
    address,
    value AS wei,
    rounded,
    CASE WHEN address IS NULL THEN 'address' WHEN NOT is_possible(value) THEN 'value' END AS fault,
    COLUMNS('^(row|block_.*|chain_id|l1_fee|unreadable)$')
FROM fields;
