-- The ledger's side of the periods in `arriving`.
INSERT INTO loads BY NAME FROM arriving;
INSERT INTO touched SELECT period_start FROM arriving;
UPDATE home SET period = $period, chain = getvariable('chain'), source = (SELECT min(source) FROM arriving);
