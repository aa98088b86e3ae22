-- The latest outcome of each piece of work.
CREATE TABLE attempts (
    stage TEXT NOT NULL,    -- ingest, balances, labels, train, gpu or publish
    subject TEXT NOT NULL,  -- the period of an ingest, the feed of a sync of labels, or empty
    outcome TEXT NOT NULL,  -- done, waiting, budget or failed
    cause TEXT NOT NULL,
    at TEXT NOT NULL,
    succeeded_at TEXT,
    PRIMARY KEY (stage, subject)
);
