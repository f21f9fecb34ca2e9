WITH scored AS (
    SELECT *, ${candidate} - if(impossible, 3 * ${MAX_LOG_ODDS}, 0) AS log_odds,
    FROM candidate_features
),
weighed AS (
    SELECT *, (1e15 * exp(log_odds - max(log_odds) OVER (PARTITION BY entry_id)))::HUGEINT AS odds FROM scored
)
SELECT entry_id, candidate_id, subunits, stoichiometry, symmetry,
    row_number() OVER (PARTITION BY entry_id ORDER BY log_odds DESC, candidate_id) AS rank,
    if(${is_model.sql}, NULL, odds / sum(odds) OVER (PARTITION BY entry_id)) AS probability
FROM weighed
LEFT JOIN (SELECT entry_id, method, space_group, no_b_reason FROM entries) USING (entry_id)
