SELECT * FROM category_history WHERE address IN ($addresses) ORDER BY valid_from;
