SELECT rowid::INTEGER AS place, id, address, is_contract FROM window_accounts;
