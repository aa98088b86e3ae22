-- The files and feeds whose labels are in force.
CREATE TABLE label_feeds (
    feed VARCHAR NOT NULL,
    imported BOOLEAN NOT NULL,  -- by `labels import`, as against a feed in the settings
    rows BIGINT NOT NULL,       -- as read, other chains' rows included
    updated_at TIMESTAMP NOT NULL  -- of the last import, or the last sync that changed something
);
