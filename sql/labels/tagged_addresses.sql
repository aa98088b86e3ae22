SELECT count(DISTINCT address)
FROM labels
WHERE feed = $feed AND valid_to IS NULL AND (tag <> '' OR usage IS NOT NULL OR wallet_kind IS NOT NULL);
