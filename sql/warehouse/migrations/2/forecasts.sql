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
