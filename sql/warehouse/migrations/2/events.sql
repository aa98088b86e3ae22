CREATE TABLE events (
    period_start TIMESTAMP NOT NULL,
    id INTEGER NOT NULL,
    topic0 BLOB,
    topics TINYINT NOT NULL,
    emitted INTEGER NOT NULL,
    caused INTEGER NOT NULL,
    first_seen TIMESTAMP
);

CREATE TABLE token_transfers (
    period_start TIMESTAMP NOT NULL,
    id INTEGER NOT NULL,
    standard VARCHAR NOT NULL,
    transfers INTEGER NOT NULL,
    senders INTEGER NOT NULL,
    recipients INTEGER NOT NULL,
    mints INTEGER NOT NULL,
    burns INTEGER NOT NULL,
    amount DOUBLE
);

CREATE TABLE callouts (
    period_start TIMESTAMP NOT NULL,
    id INTEGER NOT NULL,
    selector BIGINT NOT NULL,
    calls INTEGER NOT NULL
);

CREATE TABLE event_signatures (origin VARCHAR NOT NULL, topic0 BLOB NOT NULL, signature VARCHAR NOT NULL);
