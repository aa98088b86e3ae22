-- One row, which says what the file covers.
CREATE TABLE about (
    chain VARCHAR, -- ethereum, base, optimism or arbitrum.
    chain_name VARCHAR, -- The chain's name, as people write it.
    chain_id INTEGER, -- Its EIP-155 id.
    window_from TIMESTAMP, -- The start of the window. NULL while nothing is loaded.
    window_to TIMESTAMP, -- The end of the window's last period, excluded.
    last_seen TIMESTAMP, -- The time of the newest loaded row.
    users BIGINT, -- Distinct wallets that called a contract in the window.
    calls BIGINT, -- Their calls.
    has_traces BOOLEAN, -- Whether the window has traces. Without them internal calls are unknown, and their counts are 0.
    has_logs BOOLEAN -- Whether logs were read for a period of the window.
);

-- What each contract is for: one row for each contract in the loaded data.
CREATE TABLE contract_categories (
    address VARCHAR, -- The contract, as lower-case 0x text.
    category VARCHAR, -- defi, exchanges (decentralised ones), games, gambling, marketplace, high-risk, social, collectibles or other. NULL only when abstained.
    origin VARCHAR, -- Where the category comes from. By precedence: override, label, model or abstained.
    predicted_category VARCHAR, -- The model's own best guess, even where it abstains. For a labelled contract it comes from a model that saw no label of that dapp.
    probability DOUBLE, -- The calibrated probability of predicted_category, which is not always the published category.
    runner_up VARCHAR, -- The model's second guess.
    runner_up_probability DOUBLE, -- The probability of runner_up.
    reason VARCHAR, -- Why the contract has its usage and category, or why it has none.
    dapp VARCHAR, -- The dapp that a label puts it in.
    name VARCHAR, -- The name that a label gives it.
    users BIGINT, -- Wallets that called it in the window.
    calls BIGINT, -- Their calls.
    internal_calls BIGINT, -- Internal calls to it in the window.
    first_seen TIMESTAMP, -- Its first time in the loaded data, which may be long after its creation.
    model_version VARCHAR, -- The classifier that last scored it. The starter model's name begins with 'starter'.
    data_through TIMESTAMP, -- The end of the data behind this row. A contract that has left the window keeps its last answer and that answer's time.
    usage VARCHAR, -- What the contract itself does, such as dex or stablecoin. NULL only when abstained.
    usage_origin VARCHAR, -- Where the usage comes from. By precedence: override, label, model or abstained.
    predicted_usage VARCHAR, -- The model's own best guess at the usage, even where it abstains.
    usage_probability DOUBLE, -- The calibrated probability of predicted_usage.
    ordinary_users BIGINT, -- Those of its users that have no wallet_kind.
    symbol VARCHAR, -- A token's symbol, where a label gives it.
    decimals INTEGER -- A token's decimals, where a label gives them.
);

-- One row for each usage that this home knows: those of the Open Labels Initiative, and its own.
CREATE TABLE usages (
    usage VARCHAR, -- The usage.
    category VARCHAR -- The category that it implies.
);

-- The classifier's probabilities: one row for each contract scored in the window, and each category.
CREATE TABLE contract_probabilities (
    address VARCHAR USING COMPRESSION dictionary, -- The contract.
    category VARCHAR USING COMPRESSION dictionary, -- The category.
    probability DOUBLE -- Calibrated on labelled contracts. A contract's rows sum to 1.
);

-- The classifier's likelier usages: one row for each scored contract, and each usage that is not far-fetched.
CREATE TABLE usage_probabilities (
    address VARCHAR USING COMPRESSION dictionary, -- The contract.
    usage VARCHAR USING COMPRESSION dictionary, -- The usage.
    probability DOUBLE -- Calibrated on labelled contracts. A contract's rows sum to at most 1.
);

-- What the model's answers are worth: one row for each usage and category that it knows.
CREATE TABLE answer_quality (
    level VARCHAR, -- usage or category.
    value VARCHAR, -- The usage or the category.
    answers BIGINT, -- Contracts that have this value from the model.
    held_out_dapps BIGINT, -- Labelled dapps that got this answer from a model that had not seen them.
    held_out_precision DOUBLE, -- How often those answers were right.
    threshold DOUBLE, -- The probability that an answer needs. NULL where the model never gives this one.
    measured_by VARCHAR, -- 'home' where this home's labels gave the figures, or 'starter'.
    reason VARCHAR -- Why it gets no answers. NULL where it may.
);

-- The ten contracts most like each busy one, by the classifier's embeddings.
CREATE TABLE similar_contracts (
    address VARCHAR, -- The busy contract.
    rank INTEGER, -- 1 is the most alike.
    similar_address VARCHAR, -- The contract that is like it.
    similarity DOUBLE -- The cosine of their embeddings, which is at most 1.
);

-- What was published when: one row for each change of a contract's category, its usage or their origins.
CREATE TABLE category_history (
    address VARCHAR, -- The contract.
    category VARCHAR, -- NULL while abstained.
    origin VARCHAR, -- override, label, model or abstained.
    valid_from TIMESTAMP, -- When this was first published, by the clock rather than by the chain.
    valid_to TIMESTAMP, -- When it was replaced. NULL while it stands.
    model_version VARCHAR, -- The classifier that had last scored the contract at valid_from.
    usage VARCHAR, -- NULL while abstained.
    usage_origin VARCHAR -- override, label, model or abstained.
);

-- One row for each period and each contract that was called or paid in it, over all history.
CREATE TABLE contract_activity (
    period_start TIMESTAMP, -- The start of the UTC day or hour.
    address VARCHAR USING COMPRESSION dictionary, -- The contract.
    users BIGINT, -- Wallets that called it. Do not add these up: a wallet may be in several rows.
    calls BIGINT, -- Their calls.
    value_eth DOUBLE, -- Ether that transactions sent it. It is not trading volume, and tokens are not in it.
    internal_calls BIGINT, -- Internal calls to it. 0 where no traces are loaded.
    internal_value_eth DOUBLE, -- Ether that other contracts sent it.
    ordinary_users BIGINT -- Those of its users that have no wallet_kind.
);

-- Activity by category, over all history. Always choose one grain, and either origin 'all' or the others.
CREATE TABLE category_activity (
    grain VARCHAR, -- period, week (from Monday) or month.
    period_start TIMESTAMP, -- The start of the period, week or month, which may be only partly loaded.
    category VARCHAR, -- The category that the contracts have now, in contract_categories. NULL for abstained contracts.
    origin VARCHAR, -- override, label, model or abstained; or 'all' for their total.
    contracts BIGINT, -- Contracts that have a row in contract_activity.
    users BIGINT, -- Distinct wallets that called them. Do not add these up: a wallet may be in several rows.
    calls BIGINT, -- Their calls.
    value_eth DOUBLE, -- Ether that transactions sent them. It is not trading volume, and tokens are not in it.
    internal_calls BIGINT, -- Internal calls to them. 0 where no traces are loaded.
    internal_value_eth DOUBLE, -- Ether that other contracts sent them.
    categories_as_of TIMESTAMP, -- The publish that last regrouped this period, week or month.
    ordinary_users BIGINT -- Those of the users that have no wallet_kind.
);

-- Activity by usage, over all history. Always choose one grain.
CREATE TABLE usage_activity (
    grain VARCHAR, -- period, week (from Monday) or month.
    period_start TIMESTAMP, -- The start of the period, week or month, which may be only partly loaded.
    usage VARCHAR, -- The usage that the contracts have now, in contract_categories. NULL for those that have none.
    contracts BIGINT, -- Contracts that have a row in contract_activity.
    users BIGINT, -- Distinct wallets that called them. Do not add these up: a wallet may be in several rows.
    ordinary_users BIGINT, -- Those of the users that have no wallet_kind.
    calls BIGINT, -- Their calls.
    expected_calls DOUBLE, -- The calls, once those of each contract with no usage are spread in proportion to its usage_probabilities. The NULL usage keeps those of contracts that have no probabilities.
    value_eth DOUBLE -- Ether that transactions sent them.
);

-- The activity of all contracts together, over all history. Always choose one grain.
CREATE TABLE chain_activity (
    grain VARCHAR, -- period, week (from Monday) or month.
    period_start TIMESTAMP, -- The start of the period, week or month, which may be only partly loaded.
    contracts BIGINT, -- Contracts that have a row in contract_activity.
    users BIGINT, -- Distinct wallets that called a contract.
    ordinary_users BIGINT, -- Those of the users that have no wallet_kind.
    calls BIGINT -- Their calls.
);

-- The 20 most called functions of each contract, in the window.
CREATE TABLE contract_functions (
    address VARCHAR USING COMPRESSION dictionary, -- The contract.
    selector VARCHAR USING COMPRESSION dictionary, -- The first four bytes of the call data. '0x' for a plain transfer, and NULL where the data is unknown or shorter.
    signature VARCHAR, -- The function's signature, where one is known.
    calls BIGINT, -- Calls from wallets.
    internal_calls BIGINT -- Internal calls. NULL where the window has no traces.
);

-- One row for each contract and first topic of a log, in the window. A wallet with EIP-7702 code may be here too.
CREATE TABLE contract_events (
    address VARCHAR USING COMPRESSION dictionary, -- The contract.
    topic0 VARCHAR USING COMPRESSION dictionary, -- The first topic, as 0x text. NULL for logs that have none.
    signature VARCHAR, -- The event's signature, where one is known.
    emitted BIGINT, -- Logs that the contract emitted.
    caused BIGINT -- Logs of the transactions that were sent to it, whoever emitted them.
);

-- One row for each period, token and standard, over all history.
CREATE TABLE token_activity (
    period_start TIMESTAMP, -- The start of the UTC day or hour.
    address VARCHAR USING COMPRESSION dictionary, -- The token.
    standard VARCHAR USING COMPRESSION dictionary, -- erc20, erc721 or erc1155.
    transfers BIGINT, -- Transfers, mints and burns included. A TransferBatch is one.
    senders BIGINT, -- Distinct senders, less the zero address. Do not add these up.
    recipients BIGINT, -- Distinct recipients, less the zero address. Do not add these up.
    mints BIGINT, -- Transfers from the zero address.
    burns BIGINT, -- Transfers to the zero address.
    amount DOUBLE, -- The sum of an ERC-20 token's transfers, in its raw units. NULL for other standards, and where the logs' data was not read.
    symbol VARCHAR, -- The token's symbol, where a label gives it.
    decimals INTEGER -- Where a label gives them, amount / 10 ** decimals is in whole tokens.
);

-- The eight accounts that called each contract most in the window, and the eight that it called most.
CREATE TABLE contract_counterparties (
    address VARCHAR USING COMPRESSION dictionary, -- The contract.
    direction VARCHAR USING COMPRESSION dictionary, -- 'in' for its callers, or 'out' for those that it called.
    counterparty VARCHAR USING COMPRESSION dictionary, -- The other account.
    counterparty_type VARCHAR USING COMPRESSION dictionary, -- eoa or ca.
    calls BIGINT -- Calls and internal calls together.
);

-- Clones and siblings: one row for each contract of the window, and each thing that it shares with another.
CREATE TABLE contract_families (
    address VARCHAR, -- The contract.
    relation VARCHAR, -- code (the same functions in its bytecode), implementation (as a proxy), factory or deployer.
    shared VARCHAR -- The address that they share, or for code a hash of the functions' selectors.
);

-- The contracts that each active wallet is likeliest to call next: two lists of up to ten.
CREATE TABLE wallet_forecasts (
    wallet VARCHAR, -- The wallet.
    list VARCHAR, -- 'all', or 'new' for contracts that it has not called in the window. 'new' never offers a high-risk contract.
    rank INTEGER, -- 1 is the likeliest.
    contract VARCHAR, -- The contract.
    probability DOUBLE, -- The calibrated probability that the wallet sends it a transaction within the horizon.
    forecast_from TIMESTAMP, -- The start of the horizon: the end of the last period that is not thin.
    forecast_to TIMESTAMP, -- The end of the horizon, excluded.
    model_version VARCHAR, -- The forecaster.
    lift DOUBLE -- The probability over the contract's mean probability for all wallets. At 1, this wallet is no likelier to call it than any other.
);

-- For each dapp, up to 1,000 ordinary wallets that use none of its contracts yet and are likeliest to start.
CREATE TABLE dapp_audiences (
    dapp VARCHAR USING COMPRESSION dictionary, -- The dapp, or the address of a busy contract that has none.
    rank INTEGER, -- 1 is the likeliest.
    wallet VARCHAR USING COMPRESSION fsst, -- The wallet.
    probability DOUBLE, -- The probability that the wallet calls one of the dapp's contracts within the horizon.
    forecast_from TIMESTAMP, -- The start of the horizon: the end of the last period that is not thin.
    forecast_to TIMESTAMP, -- The end of the horizon, excluded.
    model_version VARCHAR -- The forecaster.
);

-- Contracts worth a person's look. An override takes a contract off the queue.
CREATE TABLE review_queue (
    address VARCHAR, -- The contract.
    priority DOUBLE, -- Higher comes first: its calls in the window plus one, doubled where a label is in doubt.
    why VARCHAR, -- It is busy and has no usage, the model strongly disputes its label, or feeds disagree.
    share DOUBLE -- Its share of all calls in the window, which is how much a decision settles.
);

-- One row for each address in the window (the paper's Table 1).
CREATE TABLE accounts (
    address VARCHAR USING COMPRESSION fsst, -- Lower-case 0x text.
    account_type VARCHAR USING COMPRESSION dictionary, -- eoa (a wallet) or ca (a contract), from all loaded periods.
    type_evidence VARCHAR USING COMPRESSION dictionary, -- The rule that gave the type. It starts with 'inferred' where the only sign is how the address was called.
    eth_balance DECIMAL(38, 0), -- In wei, as of when balances were loaded. NULL where unknown.
    tx_sent BIGINT, -- Transactions and internal calls from it in the window, failed ones included.
    tx_received BIGINT, -- Transactions and internal calls to it in the window, failed ones included.
    wei_sent DECIMAL(38, 0), -- Wei that the successful ones moved from it.
    wei_received DECIMAL(38, 0), -- Wei that the successful ones moved to it.
    first_seen TIMESTAMP, -- Its first time in the loaded data, which may be long after its first on the chain.
    last_seen TIMESTAMP, -- Its last time in the loaded data.
    deployer VARCHAR, -- The wallet that sent the transaction that last created it, where that is loaded.
    factory VARCHAR, -- The contract that created it, if one did.
    dapp VARCHAR, -- The dapp that a label puts this contract in.
    dapp_category VARCHAR, -- The category of its label or override. The model's answers are in contract_categories.
    wallet_kind VARCHAR, -- exchange, or automated for a bot, relayer, bundler or batcher. NULL for an ordinary wallet, and for a contract.
    wallet_kind_evidence VARCHAR, -- The label or the behaviour that gave the kind.
    name VARCHAR -- The name that a label gives it.
);

-- One row for each sender, recipient and kind in the window (the paper's Table 2).
CREATE TABLE account_pairs (
    from_address VARCHAR USING COMPRESSION dictionary, -- The sender.
    to_address VARCHAR USING COMPRESSION dictionary, -- The recipient, or the new contract of a creation. A creation that failed is in no pair.
    kind VARCHAR USING COMPRESSION dictionary, -- normal (transactions) or internal (calls, creations and self-destructs inside them).
    from_type VARCHAR USING COMPRESSION dictionary, -- eoa or ca.
    to_type VARCHAR USING COMPRESSION dictionary, -- eoa or ca.
    is_deployer BOOLEAN, -- Whether the sender is the recipient's deployer.
    tx_count BIGINT, -- Transactions or internal calls, failed ones included.
    failed_count BIGINT, -- Those that failed, or were below a call that failed.
    value_wei DECIMAL(38, 0), -- Wei moved. Failed calls, delegatecall, callcode and staticcall move none.
    value_eth DOUBLE, -- The same in ether.
    first_seen TIMESTAMP, -- The pair's first time in the window.
    last_seen TIMESTAMP -- The pair's last time in the window.
);

-- One row for each model that a training tried.
CREATE TABLE model_runs (
    model_version VARCHAR, -- Its name.
    task VARCHAR, -- classifier or forecaster.
    preset VARCHAR, -- Always 'default': the paper's preset is never promoted.
    data_through TIMESTAMP, -- The end of the data that it was trained and judged on.
    status VARCHAR, -- promoted (the one in use), superseded, rolled back, retired, rejected or skipped.
    reason VARCHAR, -- Why it passed the gate, or did not.
    trained_at TIMESTAMP -- When its training ended.
);

-- One row for each figure of a model, or of a baseline judged on the same rows.
CREATE TABLE model_metrics (
    model_version VARCHAR, -- The run that measured it.
    task VARCHAR, -- classifier or forecaster.
    split VARCHAR, -- 'held-out' for the headline figures; a class, a band, 'confusion' or 'calibration' for details; 'realised:TIME' for how the forecast published from TIME turned out.
    model VARCHAR, -- 'ethgraph', or a baseline's name.
    metric VARCHAR, -- The figure's name.
    value DOUBLE -- The figure.
);

-- One row for each loaded period.
CREATE TABLE loads (
    period_start TIMESTAMP, -- The start of the UTC day or hour.
    source VARCHAR, -- files, bigquery, aws or simulator.
    transactions BIGINT, -- Distinct transactions, failed ones included.
    traces BIGINT, -- Distinct internal traces. A top-level trace is its transaction, and rewards are left out.
    complete BOOLEAN, -- Whether it holds every transaction that its blocks declare. NULL where that cannot be known.
    exact BOOLEAN, -- False where the source had rounded the wei.
    bytes_billed BIGINT, -- What BigQuery billed for this load.
    loaded_at TIMESTAMP, -- When it was loaded.
    logs BIGINT, -- Logs of successful transactions. NULL where none were read.
    last_seen TIMESTAMP, -- The time of its newest row.
    thin BOOLEAN -- Whether it has under 5% of a usual period's transactions. Its rows count in every table, but it moves neither the window nor the forecasts, and judges none.
);
