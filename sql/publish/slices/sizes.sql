SELECT count(*), getvariable('ids'), (SELECT count(*) FROM pairs WHERE period_start >= $since) FROM window_accounts;
