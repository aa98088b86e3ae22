INSERT INTO published.account_pairs
SELECT
    address_text(sender.address), address_text(recipient.address), if(internal, 'internal', 'normal'),
    if(sender.is_contract, 'ca', 'eoa'), if(recipient.is_contract, 'ca', 'eoa'),
    coalesce(deployer = sender.address, false),
    tx_count, failed_count, value_wei, ether(value_wei), window_pairs.first_seen, last_seen
FROM window_pairs
JOIN window_accounts AS sender ON from_id = sender.id
JOIN window_accounts AS recipient ON to_id = recipient.id
LEFT JOIN last_creations ON to_id = last_creations.id
ORDER BY sender.address;
