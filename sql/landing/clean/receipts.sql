SELECT
    transaction_key(hash) AS transaction_key,
    gas_used,
    created,
    status,
    if(hash IS NULL, 'hash', NULL) AS fault,
    skipped,
    COLUMNS('^(row|file|block_.*|chain_id|l1_fee|unreadable)$')
FROM fields;
