-- Facts that belong to no period.
CREATE TABLE balances (address BLOB NOT NULL, wei DECIMAL(38, 0) NOT NULL);
CREATE TABLE undated_code (address BLOB NOT NULL, delegation BOOLEAN NOT NULL, selectors BIGINT[]);
CREATE TABLE signatures (origin VARCHAR NOT NULL, selector BIGINT NOT NULL, signature VARCHAR NOT NULL);
CREATE TABLE event_signatures (origin VARCHAR NOT NULL, topic0 BLOB NOT NULL, signature VARCHAR NOT NULL);
