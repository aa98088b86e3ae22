ALTER TABLE addresses ADD emitted_at TIMESTAMP;
