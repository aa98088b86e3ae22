-- One row for each BigQuery job, written before the job is sent.
CREATE TABLE spend (
    job_id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    purpose TEXT NOT NULL,      -- period, logs, check, balances or feed
    subject TEXT NOT NULL,      -- a period, or a feed's name
    key TEXT UNIQUE,            -- what a retry finds the job by; NULL once its result is of no more use
    reserved INTEGER NOT NULL,  -- bytes; BigQuery is told to refuse the job above this
    billed INTEGER,             -- bytes; NULL until the job is known to have ended
    started_at TEXT NOT NULL,
    touched_at TEXT NOT NULL    -- when a run last took the job up, then when its bill became known
);
CREATE INDEX spend_by_time ON spend (touched_at);
