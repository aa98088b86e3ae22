ALTER TABLE overrides ADD COLUMN usage TEXT;
ALTER TABLE overrides ADD COLUMN dapp TEXT;
ALTER TABLE overrides ADD COLUMN name TEXT;
CREATE INDEX all_overrides ON overrides (address);
