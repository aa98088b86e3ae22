CREATE TABLE import_discards (folder TEXT PRIMARY KEY);
CREATE INDEX import_pieces_by_import ON import_pieces (import_id);
CREATE INDEX import_links_by_folder ON import_links (folder);
