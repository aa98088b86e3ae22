SELECT contracts.* REPLACE (if(has_traces, internal_calls, NULL) AS internal_calls), has_traces
FROM contract_categories AS contracts, about
WHERE address IN ($addresses);
