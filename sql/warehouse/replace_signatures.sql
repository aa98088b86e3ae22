DELETE FROM signatures WHERE origin = $origin;
INSERT INTO signatures
SELECT DISTINCT $origin, selector_number(lower(selector)), signature FROM incoming WHERE strlen(selector) = 10;

DELETE FROM event_signatures WHERE origin = $origin;
INSERT INTO event_signatures
SELECT DISTINCT $origin, unhex(substr(selector, 3)), signature FROM incoming WHERE strlen(selector) = 66;
