-- The joins and the sort are two statements, so that each has all the memory.
CREATE OR REPLACE TEMP TABLE addressed_pairs AS
SELECT
    sender.address AS sender, recipient.address AS recipient, internal,
    sender.is_contract AS from_contract, recipient.is_contract AS to_contract,
    coalesce(deployer = sender.address, false) AS is_deployer,
    tx_count, failed_count, value_wei, window_pairs.first_seen, last_seen
FROM window_pairs
JOIN window_accounts AS sender ON from_id = sender.id
JOIN window_accounts AS recipient ON to_id = recipient.id
LEFT JOIN last_creations ON to_id = last_creations.id;

-- In this order, a lookup of one sender reads one row group.
INSERT INTO published.account_pairs
SELECT
    address_text(sender), address_text(recipient), if(internal, 'internal', 'normal'),
    if(from_contract, 'ca', 'eoa'), if(to_contract, 'ca', 'eoa'), is_deployer,
    tx_count, failed_count, value_wei, ether(value_wei), first_seen, last_seen
FROM (FROM addressed_pairs ORDER BY sender);

DROP TABLE addressed_pairs;
