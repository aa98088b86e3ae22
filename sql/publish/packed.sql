-- What the view wallet_forecasts reads. It takes a quarter of the room of the view's rows.
CREATE SCHEMA published.packed;

CREATE TABLE published.packed.forecast (forecast_from TIMESTAMP, forecast_to TIMESTAMP, model_version VARCHAR);

-- Each list's offers, the likeliest first.
CREATE TABLE published.packed.lists (
    wallet VARCHAR USING COMPRESSION dictionary, list VARCHAR USING COMPRESSION dictionary,
    offers INTEGER[], probabilities FLOAT[]
);

-- An offer is a contract in one of the two lists.
CREATE TABLE published.packed.offers (offer INTEGER, contract VARCHAR, base_rate FLOAT);
