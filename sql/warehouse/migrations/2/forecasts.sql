CREATE TEMP TABLE lists AS
SELECT * EXCLUDE (contract_id), list(contract_id) AS contract_ids FROM issued_forecasts GROUP BY ALL;

CREATE OR REPLACE TABLE issued_forecasts AS FROM lists;
DROP TABLE lists;

CREATE TABLE issued_audiences (
    model_version VARCHAR NOT NULL,
    forecast_from TIMESTAMP NOT NULL,
    dapp VARCHAR NOT NULL,
    part VARCHAR NOT NULL,
    id INTEGER NOT NULL
);

CREATE TABLE realised_audiences (
    model_version VARCHAR NOT NULL,
    forecast_from TIMESTAMP NOT NULL,
    model VARCHAR NOT NULL,
    new_users BIGINT NOT NULL,
    recall DOUBLE
);
