SELECT
    selector,
    signature,
    CASE WHEN selector IS NULL THEN 'selector' WHEN signature IS NULL THEN 'signature' END AS fault,
    COLUMNS('^(row|block_.*|chain_id|l1_fee|unreadable)$')
FROM fields;
