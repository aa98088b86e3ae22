UPDATE labels SET valid_to = $now WHERE feed = $feed AND valid_to IS NULL;
DELETE FROM label_feeds WHERE feed = $feed;
DELETE FROM signatures WHERE origin = $feed;
DELETE FROM event_signatures WHERE origin = $feed;
DELETE FROM label_attestations WHERE $feed = 'oli';
DELETE FROM label_attestations_cursor WHERE $feed = 'oli';
