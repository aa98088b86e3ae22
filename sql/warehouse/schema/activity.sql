-- Successful calls to each recipient, of which its creation is none.
-- Wallets are here too, since a later period may change a type.
CREATE TABLE activity (
    period_start TIMESTAMP NOT NULL,
    id INTEGER NOT NULL,
    users INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    value_wei DECIMAL(38, 0) NOT NULL,
    internal_calls INTEGER NOT NULL,
    internal_value_wei DECIMAL(38, 0) NOT NULL
);
