SELECT * FROM contract_probabilities WHERE address IN ($addresses) ORDER BY probability DESC, category;
