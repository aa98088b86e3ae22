-- Every address, with when it first gave each kind of evidence of its type. Ids depend on the order of
-- loads. No table has a key constraint, since an index would slow each load as history grows.
CREATE TABLE addresses (
    id INTEGER NOT NULL,
    address BLOB NOT NULL USING COMPRESSION uncompressed,  -- random bytes
    first_seen TIMESTAMP,    -- NULL once every period that held it is withdrawn
    sent_at TIMESTAMP,       -- it sent a transaction
    delegated_at TIMESTAMP,  -- its code was an EIP-7702 delegation
    created_at TIMESTAMP,
    code_at TIMESTAMP,       -- it had a contracts row
    called_at TIMESTAMP,     -- it made an internal call
    ran_at TIMESTAMP,        -- it was called as only code is
    emitted_at TIMESTAMP     -- it emitted a log
);
