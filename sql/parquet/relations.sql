-- The relations of extract/calls.sql. `key_of` joins a trace to its transaction.
CREATE OR REPLACE TEMP VIEW period_transactions AS
SELECT
    key_of(hash, block_number, transaction_index) AS transaction_key,
    from_address, to_address, value, lower(substr(input, 1, 10)) AS input, gas, gas_price, nonce,
    transaction_index, receipt_gas_used,
    CASE
        WHEN to_address <> '' THEN NULL
        WHEN receipt_contract_address <> '' THEN receipt_contract_address
        WHEN nonce >= 0 AND regexp_full_match(from_address, '0x[0-9a-fA-F]{40}')
            THEN created_address(from_address, nonce)
    END AS receipt_contract_address,
    receipt_status, block_timestamp
FROM transactions;

CREATE OR REPLACE TEMP VIEW period_traces AS
SELECT
    key_of(transaction_hash, block_number, transaction_index) AS transaction_key,
    from_address, to_address, value, lower(substr(input, 1, 10)) AS input, trace_type,
    nullif(call_type, '') AS call_type, gas_used, trace_address, status, nullif(error, '') AS error,
    block_timestamp
FROM traces;

CREATE OR REPLACE TEMP VIEW period_contracts AS
SELECT address, lower(substr(bytecode, 1, 10)) AS bytecode, function_sighashes, block_timestamp
FROM contracts;
