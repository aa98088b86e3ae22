INSERT INTO published.answer_quality BY NAME
WITH given AS (
    SELECT 'usage' AS level, usage AS value, count(*) AS answers FROM categories WHERE usage_origin = 'model' GROUP BY ALL
    UNION ALL SELECT 'category', category, count(*) FROM categories WHERE origin = 'model' GROUP BY ALL
)

SELECT answer_quality.*, coalesce(answers, 0) AS answers
FROM answer_quality LEFT JOIN given USING (level, value)
ORDER BY level DESC, value;
