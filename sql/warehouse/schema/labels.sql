-- Every tag that a file or feed ever gave an address. Tags become usages and categories only when they are
-- resolved, so that an edit of the mapping needs no new download.
CREATE TABLE labels (
    feed VARCHAR NOT NULL,       -- a feed's name, or an imported file's absolute path
    layout VARCHAR NOT NULL,     -- whose vocabulary the tag is in: own, etherscan, graphsense, oli or tokenlist
    address BLOB NOT NULL,
    tag VARCHAR NOT NULL,        -- empty where the row has none
    is_token BOOLEAN NOT NULL,   -- the tag describes the token's project, not the contract
    dapp VARCHAR,
    name VARCHAR,
    valid_from TIMESTAMP NOT NULL,
    valid_to TIMESTAMP,          -- NULL while the feed still has it
    usage VARCHAR,               -- this and the next as a user's own columns give them, beside the tag
    wallet_kind VARCHAR,
    symbol VARCHAR,
    decimals INTEGER,
    is_wallet BOOLEAN DEFAULT false  -- the file says so, and the tag can then give only a kind
);
