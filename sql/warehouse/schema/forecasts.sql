-- Published forecasts whose horizon is still to be judged.
CREATE TABLE issued_forecasts (
    model_version VARCHAR NOT NULL,
    window_from TIMESTAMP NOT NULL,
    forecast_from TIMESTAMP NOT NULL,
    forecast_to TIMESTAMP NOT NULL,
    list VARCHAR NOT NULL,
    wallet_id INTEGER NOT NULL,
    contract_ids INTEGER[]
);

CREATE TABLE realised_forecasts (
    model_version VARCHAR NOT NULL,
    forecast_from TIMESTAMP NOT NULL,
    list VARCHAR NOT NULL,
    wallets BIGINT NOT NULL,
    hit_rate DOUBLE,
    recall DOUBLE
);

-- The contracts that counted as each dapp's, and the first wallets of its audience by each model.
CREATE TABLE issued_audiences (
    model_version VARCHAR NOT NULL,
    forecast_from TIMESTAMP NOT NULL,
    dapp VARCHAR NOT NULL,
    part VARCHAR NOT NULL,  -- contract, or a model's name
    id INTEGER NOT NULL
);

CREATE TABLE realised_audiences (
    model_version VARCHAR NOT NULL,
    forecast_from TIMESTAMP NOT NULL,
    model VARCHAR NOT NULL,
    new_users BIGINT NOT NULL,
    recall DOUBLE
);
