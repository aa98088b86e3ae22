SELECT last_creations.id, window_accounts.id AS deployer FROM window_accounts JOIN last_creations ON address = deployer;
