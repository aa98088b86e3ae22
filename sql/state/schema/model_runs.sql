-- Trainings that were handed to a worker.
CREATE TABLE jobs (
    job TEXT PRIMARY KEY,
    prepared_at TEXT NOT NULL,
    concluded_at TEXT,
    inputs TEXT  -- a digest of what its snapshot was built from; NULL if that stops short of the data
);

CREATE TABLE model_runs (
    position INTEGER PRIMARY KEY,
    model_version TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    job TEXT NOT NULL,
    data_through TEXT NOT NULL,
    status TEXT NOT NULL,  -- promoted, superseded, rolled back, retired, rejected or skipped
    reason TEXT NOT NULL,
    trained_at TEXT NOT NULL,
    format INTEGER NOT NULL DEFAULT 1
);
CREATE UNIQUE INDEX one_promoted_model ON model_runs (task) WHERE status = 'promoted';

CREATE TABLE model_metrics (
    model_version TEXT NOT NULL,
    split TEXT NOT NULL,
    model TEXT NOT NULL,
    metric TEXT NOT NULL,
    value REAL,
    PRIMARY KEY (model_version, split, model, metric)
);
