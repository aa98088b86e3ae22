SELECT id, tx_received, wei_received, last_seen FROM received;
