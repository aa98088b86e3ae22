SELECT asked.address, contracts.* EXCLUDE (address)
FROM asked LEFT JOIN contract_categories AS contracts USING (address)
ORDER BY place;
