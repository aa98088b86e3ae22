-- One row: the format of this file, and the settings that its periods were loaded under.
CREATE TABLE home (format INTEGER NOT NULL, period VARCHAR, source VARCHAR, chain VARCHAR);
INSERT INTO home VALUES (0, NULL, NULL, NULL);
