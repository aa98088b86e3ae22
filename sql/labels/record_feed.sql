INSERT INTO label_feeds
SELECT $feed, $imported, $rows, $now WHERE NOT EXISTS (FROM label_feeds WHERE feed = $feed);

UPDATE label_feeds SET rows = $rows, updated_at = if($changed, $now, updated_at) WHERE feed = $feed;
