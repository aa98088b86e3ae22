-- Keeps the classifier's new answers, but not in place of those of an outdated model that is still promoted.
CREATE OR REPLACE TEMP TABLE scored AS
SELECT id, coded.address, scores.* EXCLUDE (address)
FROM scores JOIN coded USING (address)
WHERE id NOT IN (SELECT id FROM answers WHERE model_version = $outdated);

CREATE OR REPLACE TEMP TABLE forgotten AS
SELECT id FROM scored
UNION SELECT id FROM answers SEMI JOIN (FROM runs WHERE status = 'rolled back') USING (model_version);

DELETE FROM answers WHERE id IN (FROM forgotten);
DELETE FROM usage_probabilities WHERE id IN (FROM forgotten);

INSERT INTO answers BY NAME
SELECT
    id, predicted_category, round(probability::DOUBLE, 6) AS probability, runner_up,
    round(runner_up_probability::DOUBLE, 6) AS runner_up_probability, answered, reason, predicted_usage,
    round(usage_probability::DOUBLE, 6) AS usage_probability, usage_answered,
    $classifier AS model_version, $until AS data_through
FROM scored;

INSERT INTO usage_probabilities
SELECT id, guess.usage, round(guess.probability::DOUBLE, 6)
FROM (SELECT id, unnest(usage_probabilities) AS guess FROM scored);

DELETE FROM answer_quality;
INSERT INTO answer_quality BY NAME SELECT * EXCLUDE (answers) FROM quality;
