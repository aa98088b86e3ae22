SELECT DISTINCT selector, signature
FROM signatures
WHERE selector IN (
    SELECT selector FROM selectors WHERE period_start >= $since AND period_start < $until
    UNION SELECT selector FROM callouts WHERE period_start >= $since AND period_start < $until
    UNION SELECT unnest(selectors) FROM member_code
)
ORDER BY selector, signature;
