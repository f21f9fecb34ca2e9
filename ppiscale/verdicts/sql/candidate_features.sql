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
held AS (
    SELECT entry_id, candidate_id, sum(joins_proteins) AS n_protein_links
    FROM (SELECT entry_id, candidate_id, unnest(type_ids) AS type_id FROM candidates)
    JOIN type_features USING (entry_id, type_id)
    GROUP BY ALL
),
clashing AS (
    SELECT DISTINCT entry_id, candidate_id, true AS impossible
    FROM candidates JOIN (FROM interfaces WHERE ${clashes.sql} AND NOT alternatives) USING (entry_id)
    WHERE list_contains(coalesce(interface_ids, type_ids), interface_id)
)
SELECT entry_id, candidate_id, subunits, stoichiometry, symmetry,
    greatest(chance, 0)::HUGEINT AS exact_chance,
    ln(exact_chance / sum(exact_chance) OVER (PARTITION BY entry_id) + ${CHANCE_FLOOR}) AS log_chance,
    (NOT uniform)::INT AS uneven,
    (symmetry = 'C1' AND regexp_matches(split_part(stoichiometry, '+', 1), '[0-9]'))::INT AS lacks_symmetry,
    (symmetry NOT IN ('C1', 'C2'))::INT AS higher_symmetry,
    (subunits > 1)::INT AS oligomer,
    -- The totals are the largest part's, so they compare candidates only where all parts are of one protein.
    n_proteins = 1 AND buried_area IS NOT NULL AS has_totals,
    if(has_totals, 100 * buried_area / (buried_area + surface_area), NULL) AS buried_percent,
    if(has_totals, solvation_energy / greatest(subunits, 1), NULL) AS energy_per_subunit,
    if(has_totals, ln(greatest(subunits, 1)), NULL) AS log_subunits,
    n_proteins - len(regexp_extract_all(split_part(stoichiometry, '+', 1), '[A-Za-z]')) AS n_proteins_apart,
    coalesce(n_protein_links, 0) AS n_protein_links,
    coalesce(impossible, false) AS impossible
FROM candidates
JOIN exactly USING (entry_id, candidate_id)
LEFT JOIN (SELECT entry_id, count(DISTINCT entity) AS n_proteins FROM chains GROUP BY ALL) USING (entry_id)
LEFT JOIN held USING (entry_id, candidate_id)
LEFT JOIN clashing USING (entry_id, candidate_id)
