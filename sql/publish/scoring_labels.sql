-- What an override can change that only scoring can follow: a new dapp needs an audience, and a wallet's kind
-- is in every count of ordinary users.
SELECT
    (SELECT bit_xor(hash(dapp)) FROM (SELECT DISTINCT dapp FROM resolved_labels)),
    (
        SELECT bit_xor(hash(address, wallet_kind))
        FROM resolved_labels ANTI JOIN known_contracts USING (address)
        WHERE wallet_kind IS NOT NULL
    );
