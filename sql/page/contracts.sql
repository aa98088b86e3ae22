-- A filter that is NULL keeps everything. An empty usage or category keeps what is unanswered.
WITH chosen AS (
    SELECT
        address, name, symbol, dapp, usage, usage_origin, usage_probability, category, origin, probability,
        users, calls, internal_calls
    FROM contract_categories
    WHERE ($usage::VARCHAR IS NULL OR coalesce(usage, '') = $usage)
        AND ($category::VARCHAR IS NULL OR coalesce(category, '') = $category)
        AND ($dapp::VARCHAR IS NULL OR dapp = $dapp)
        AND ($words::VARCHAR[] IS NULL OR list_bool_and([
            contains(lower(concat_ws(' ', name, symbol, dapp, usage, category)), word)
                OR length(word) >= 6 AND starts_with(address, '0x' || replace(word, '0x', ''))
            FOR word IN $words::VARCHAR[]
        ]))
)

SELECT *
FROM chosen, (SELECT count(*) AS total, sum(calls) AS total_calls FROM chosen)
ORDER BY if($measure = 'users', users, calls) DESC, calls DESC, internal_calls DESC, address
LIMIT $limit OFFSET $offset;
