-- What an override can change that only scoring can follow: a new dapp needs an audience, and a wallet's kind
-- is in every count of ordinary users.
SELECT
    (
        SELECT bit_xor(DISTINCT hash(dapp))
        FROM resolved_labels SEMI JOIN (FROM known_contracts WHERE calls > 0) USING (address)
        WHERE dapp IS NOT NULL
    ),
    (
        SELECT bit_xor(hash(address, wallet_kind))
        FROM resolved_labels ANTI JOIN known_contracts USING (address)
        WHERE wallet_kind IS NOT NULL
    );
