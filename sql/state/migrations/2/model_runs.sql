-- The models of 0.1.0 keep their record. Their format marks them as no longer runnable.
ALTER TABLE model_runs ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
ALTER TABLE jobs ADD COLUMN inputs TEXT;
