SELECT * FROM usage_probabilities WHERE address IN ($addresses) ORDER BY probability DESC, usage;
