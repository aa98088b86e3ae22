SELECT * FROM contract_functions
WHERE address IN ($addresses)
ORDER BY calls + coalesce(internal_calls, 0) DESC, selector;
