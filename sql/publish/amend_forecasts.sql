-- Takes out of forecasts that were made earlier what today's labels forbid, and closes up their ranks.
CREATE OR REPLACE TEMP TABLE relabelled AS
SELECT
    old.address, new.dapp, old.dapp AS old_dapp,
    new.category IS NOT DISTINCT FROM 'high-risk' AND old.category IS DISTINCT FROM 'high-risk' AS barred
FROM categories AS new JOIN previous.contract_categories AS old ON address_text(new.address) = old.address
WHERE barred OR new.dapp IS DISTINCT FROM old.dapp;

CREATE OR REPLACE TEMP TABLE shortened AS
SELECT rowid AS place, list(offer) AS gone
FROM (SELECT rowid, unnest(offers) AS offer FROM published.packed.lists WHERE list = 'new')
SEMI JOIN (FROM published.packed.offers SEMI JOIN (FROM relabelled WHERE barred) ON contract = address) USING (offer)
GROUP BY rowid;

UPDATE published.packed.lists AS old SET
    offers = list_where(offers, [NOT list_contains(gone, offer) FOR offer IN offers]),
    probabilities = list_where(probabilities, [NOT list_contains(gone, offer) FOR offer IN offers])
FROM shortened
WHERE old.rowid = place;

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
