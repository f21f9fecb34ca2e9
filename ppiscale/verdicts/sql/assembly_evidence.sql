WITH strengths AS (
    SELECT entry_id, type_id, p_biological AS strength, true AS settles_cut FROM type_scores
),
weakest AS (
    SELECT entry_id, assembly_id, strength AS p_holds, type_id AS weakest_interface_id FROM (${weakest_link.sql})
),
omitted AS (
    SELECT entry_id, assembly_id, arg_max(type_id, (p_biological, -type_id)) AS omitted_interface_id,
        max(p_alone) AS p_alone
    FROM (SELECT entry_id, assembly_id, unnest(omitted_type_ids) AS type_id FROM assemblies)
    JOIN type_scores USING (entry_id, type_id)
    GROUP BY ALL
),
compared AS (
    SELECT entry_id, assembly_id,
        sum(share) FILTER (list_has_any(type_ids, omitted_type_ids)) AS p_larger,
        sum(share) FILTER (agrees) AS p_agrees,
        arg_min(candidate_id, rank) FILTER (NOT agrees) AS suggested_candidate_id
    FROM (
        SELECT entry_id, assembly_id, candidate_id, rank, type_ids, omitted_type_ids,
            probability::DECIMAL(18, 12) AS share, list_contains(candidate_ids, candidate_id) AS agrees
        FROM predicted_assemblies
        JOIN candidates USING (entry_id, candidate_id)
        JOIN assemblies USING (entry_id)
    )
    GROUP BY ALL
),
clashing AS (
    SELECT entry_id, assembly_id, min(interface_id) AS clashing_interface_id
    FROM (SELECT entry_id, assembly_id, unnest(interface_ids) AS interface_id FROM assemblies)
    JOIN interfaces USING (entry_id, interface_id)
    WHERE n_clashes >= ${CLASHING_PAIRS} AND n_clashes > ${CLASHING_SHARE} * n_buried_atoms
        AND (in_lattice OR operator = 'assembly')
    GROUP BY ALL
)
SELECT
    compared.entry_id, assembly_id, weakest_interface_id, omitted_interface_id, clashing_interface_id,
    coalesce(weakest.p_holds, 1) AS p_holds,
    -- The annotation gets the benefit of the doubt: what it omits must also look biological without avidity.
    least(coalesce(p_larger, 0), p_alone) AS p_omits,
    coalesce(p_agrees, 0) AS p_predicted,
    suggested_candidate_id, stoichiometry || ' (' || symmetry || ')' AS suggested,
    greatest(coalesce(weakest.p_holds, 1) * (1 - p_omits), 0) AS p_right,
    ln((1 - p_right + ${PROBABILITY_FLOOR}) / (p_right + ${PROBABILITY_FLOOR})) AS doubt
FROM compared
LEFT JOIN weakest USING (entry_id, assembly_id)
LEFT JOIN omitted USING (entry_id, assembly_id)
LEFT JOIN clashing USING (entry_id, assembly_id)
LEFT JOIN candidates ON candidates.entry_id = compared.entry_id AND candidate_id = suggested_candidate_id
