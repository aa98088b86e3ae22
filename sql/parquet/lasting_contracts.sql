-- A tool that does not pass a failure down, such as AWS's, also lists contracts whose creation was undone.
ALTER VIEW period_contracts RENAME TO listed_contracts;

CREATE TEMP VIEW period_contracts AS
FROM listed_contracts
ANTI JOIN (
    SELECT to_address FROM period_traces WHERE trace_type = 'create' GROUP BY 1 HAVING max(status) = 0
) ON address = to_address;
