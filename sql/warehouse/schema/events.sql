-- The logs that each address emitted, and those of the transactions that were sent to it.
CREATE TABLE events (
    period_start TIMESTAMP NOT NULL,
    id INTEGER NOT NULL,
    topic0 BLOB,
    topics TINYINT NOT NULL,  -- how many the logs have
    emitted INTEGER NOT NULL,
    caused INTEGER NOT NULL,
    first_seen TIMESTAMP      -- of those that it emitted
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
    amount DOUBLE  -- of an ERC-20 token, in its raw units, where the logs' data was read
);
