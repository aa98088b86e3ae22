-- Some tools give the ends of a creation or a self-destruct apart, and a call's type as its trace's.
SELECT * REPLACE (
    if(trace_type = 'suicide', coalesce(from_address, destroyed), from_address) AS from_address,
    coalesce(CASE trace_type WHEN 'create' THEN created WHEN 'suicide' THEN heir END, to_address) AS to_address,
    if(trace_type IN ('create', 'suicide', 'reward'), trace_type, 'call') AS trace_type,
    if(trace_type IN ('create', 'suicide', 'reward'), NULL, coalesce(call_type, trace_type)) AS call_type
)
FROM spelt_otherwise
