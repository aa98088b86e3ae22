-- Takes out of forecasts that were made earlier what today's labels forbid, and closes up their ranks.
CREATE OR REPLACE TEMP TABLE relabelled AS
SELECT
    old.address, new.dapp, old.dapp AS old_dapp,
    new.category IS NOT DISTINCT FROM 'high-risk' AND old.category IS DISTINCT FROM 'high-risk' AS barred
FROM categories AS new JOIN previous.contract_categories AS old ON address_text(new.address) = old.address
WHERE barred OR new.dapp IS DISTINCT FROM old.dapp;

CREATE OR REPLACE TEMP TABLE shortened AS
SELECT wallet, list(rank) AS ranks
FROM published.wallet_forecasts SEMI JOIN (FROM relabelled WHERE barred) ON contract = address
WHERE list = 'new'
GROUP BY wallet;

DELETE FROM published.wallet_forecasts AS old USING shortened
WHERE old.wallet = shortened.wallet AND list = 'new' AND list_contains(ranks, rank);

UPDATE published.wallet_forecasts AS old SET rank = rank - len([gone FOR gone IN ranks IF gone < rank])
FROM shortened
WHERE old.wallet = shortened.wallet AND list = 'new';

DELETE FROM published.dapp_audiences AS old
USING (
    SELECT address AS dapp FROM relabelled
    UNION (
        SELECT unnest([dapp, old_dapp]) FROM relabelled
        EXCEPT SELECT dapp FROM categories WHERE category IS DISTINCT FROM 'high-risk'
    )
) AS ended
WHERE old.dapp = ended.dapp;

DELETE FROM published.dapp_audiences AS old
USING (
    SELECT dapp, from_address, first_seen
    FROM published.account_pairs JOIN (FROM relabelled WHERE dapp IS DISTINCT FROM old_dapp) ON to_address = address
    WHERE kind = 'normal'
) AS users
WHERE old.dapp = users.dapp AND wallet = from_address AND first_seen < forecast_from;

UPDATE published.dapp_audiences AS old SET rank = place
FROM (
    SELECT dapp, rank, row_number() OVER (PARTITION BY dapp ORDER BY rank) AS place
    FROM published.dapp_audiences SEMI JOIN relabelled USING (dapp)
) AS new
WHERE old.dapp = new.dapp AND old.rank = new.rank AND place <> new.rank;
