ALTER TABLE answers ADD predicted_usage VARCHAR;
ALTER TABLE answers ADD usage_probability DOUBLE;
ALTER TABLE answers ADD usage_answered BOOLEAN DEFAULT false;
ALTER TABLE category_history ADD usage VARCHAR;
ALTER TABLE category_history ADD usage_origin VARCHAR DEFAULT 'abstained';

-- The next publish groups all activity again, since group_activity has none of it.
DROP TABLE category_activity;
DROP TABLE restated;

CREATE TABLE usage_probabilities (id INTEGER NOT NULL, usage VARCHAR NOT NULL, probability DECIMAL(7, 6) NOT NULL);

CREATE TABLE answer_quality (
    level VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    held_out_dapps BIGINT,
    held_out_precision DOUBLE,
    threshold DOUBLE,
    measured_by VARCHAR,
    reason VARCHAR
);

CREATE TABLE wallet_kinds (id INTEGER NOT NULL, wallet_kind VARCHAR NOT NULL, wallet_kind_evidence VARCHAR);

CREATE TABLE changed_wallets (id INTEGER NOT NULL);

CREATE TABLE known_contracts (
    id INTEGER NOT NULL,
    address BLOB NOT NULL USING COMPRESSION uncompressed,
    first_seen TIMESTAMP NOT NULL,
    users BIGINT NOT NULL,
    ordinary_users BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    internal_calls BIGINT NOT NULL
);

CREATE TABLE scoring (basis VARCHAR NOT NULL);

CREATE TABLE group_activity (
    grain VARCHAR NOT NULL,
    bucket TIMESTAMP NOT NULL,
    level VARCHAR NOT NULL,
    value VARCHAR,
    origin VARCHAR NOT NULL,
    contracts BIGINT NOT NULL,
    users BIGINT NOT NULL,
    ordinary_users BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    value_wei DECIMAL(38, 0) NOT NULL,
    internal_calls BIGINT NOT NULL,
    internal_value_wei DECIMAL(38, 0) NOT NULL,
    grouped_at TIMESTAMP NOT NULL
);
