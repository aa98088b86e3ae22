SELECT
    address, standard, sum(transfers)::BIGINT AS transfers, sum(mints)::BIGINT AS mints,
    sum(burns)::BIGINT AS burns, if(count(amount) = count(*), sum(amount), NULL) AS amount, symbol, decimals
FROM token_activity
WHERE address IN ($addresses) AND period_start >= (SELECT window_from FROM about)
GROUP BY ALL
ORDER BY standard;
