-- Release 0.1.0 held only Ethereum, and read no logs.
CREATE OR REPLACE TEMP VIEW about AS
SELECT
    'ethereum' AS chain, 'Ethereum' AS chain_name, 1 AS chain_id,
    (SELECT min(period_start) FROM loads) AS window_from, max(data_through) AS window_to,
    NULL::TIMESTAMP AS last_seen, NULL::BIGINT AS users, coalesce(sum(calls), 0)::BIGINT AS calls,
    EXISTS (FROM loads WHERE traces > 0) AS has_traces, false AS has_logs
FROM contract_categories;
