INSERT INTO published.contract_categories
SELECT
    address_text(address), category, origin, predicted_category, probability, runner_up, runner_up_probability,
    reason, dapp, name, users, calls, internal_calls, first_seen, model_version, data_through,
    usage, usage_origin, predicted_usage, usage_probability, ordinary_users, symbol, decimals
FROM categories
ORDER BY address;
