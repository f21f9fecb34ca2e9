-- Each type is biological or not, independently. A candidate is the truth when the biological types build
-- exactly it. With W = Σ -ln(1 - p) over a candidate's types, exp(W) is proportional to the chance that
-- all biological types lie within it; inclusion-exclusion then removes the smaller candidates.
WITH weighed AS (
    SELECT entry_id, candidate_id, sum(ln(1 + exp(least(log_odds, ${MAX_LOG_ODDS})))::DECIMAL(18, 12))::DOUBLE AS weight
    FROM (SELECT entry_id, candidate_id, unnest(type_ids) AS type_id FROM candidates)
    JOIN type_scores USING (entry_id, type_id)
    GROUP BY ALL
),
within AS (
    SELECT entry_id, candidate_id AS term_id,
        exp(coalesce(weight, 0) - max(coalesce(weight, 0)) OVER (PARTITION BY entry_id)) AS chance
    FROM candidates
    LEFT JOIN weighed USING (entry_id, candidate_id)
),
exactly AS (
    SELECT entry_id, candidate_id, sum(term_weight * (chance * 1e15)::BIGINT::HUGEINT)::DOUBLE AS chance
    FROM (SELECT entry_id, candidate_id, unnest(term_ids) AS term_id, unnest(term_weights) AS term_weight FROM candidates)
    JOIN within USING (entry_id, term_id)
    GROUP BY ALL
),
scored AS (
    -- Copies of a protein seldom take different states in one crystal, but a free extra subunit does occur.
    SELECT entry_id, candidate_id, subunits, stoichiometry, symmetry,
        (greatest(chance, 0) * CASE WHEN uniform THEN 1 ELSE ${UNEVEN_PARTS_ODDS} END)::HUGEINT AS score
    FROM candidates
    JOIN exactly USING (entry_id, candidate_id)
)
SELECT *,
    row_number() OVER (PARTITION BY entry_id ORDER BY score DESC, candidate_id) AS rank,
    score / sum(score) OVER (PARTITION BY entry_id) AS probability
FROM scored
