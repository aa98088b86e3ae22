SELECT
    id,
    address,
    0 AS rank,
    epoch(first_seen)::UINTEGER AS first_seen,
    coalesce(epoch(wallet_since), 4294967295)::UINTEGER AS wallet_since,
    coalesce(epoch(contract_since), 4294967295)::UINTEGER AS contract_since,
    is_precompile(address) AS precompile,
    ether(wei)::FLOAT AS balance
FROM window_accounts;
