SELECT * FROM accounts WHERE address IN ($addresses);
