UPDATE attempts SET stage = 'balances', subject = '' WHERE stage = 'ingest' AND subject = 'balances';
