-- The addresses of `staged_keys` as bytes. Gives one that is malformed, if there is any.
CREATE OR REPLACE TEMP TABLE staged_addresses AS
-- An address in two spellings would get two ids, so only lower case is read.
SELECT key, if(text = lower(text) AND starts_with(text, '0x'), try(address_bytes(text)), NULL) AS address
FROM staged_keys;

SELECT min(text)[:60]
FROM staged_keys
WHERE key IN (SELECT key FROM staged_addresses WHERE octet_length(address) IS DISTINCT FROM 20);
