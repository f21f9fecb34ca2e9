WITH strengths AS (
    SELECT entry_id, type_id, p_biological AS strength, true AS settles_cut FROM type_scores
),
weakest AS (${weakest_link.sql}),
inside AS (
    SELECT entry_id, assembly_id,
        min(interface_id) FILTER (interfaces.type_id = weakest.type_id) AS weakest_interface_id,
        min(interface_id) FILTER (${clashes.sql} AND (in_lattice OR operator = 'assembly')) AS clashing_interface_id,
        bool_or(operator = 'assembly' AND chain1 = chain2 AND screw > ${FILAMENT_RISE}) AS has_screw_operator,
        min(strength) AS p_holds
    FROM (SELECT entry_id, assembly_id, unnest(interface_ids) AS interface_id FROM assemblies)
    JOIN interfaces USING (entry_id, interface_id)
    LEFT JOIN weakest USING (entry_id, assembly_id)
    GROUP BY ALL
),
omitted AS (
    SELECT entry_id, assembly_id, arg_max(interface_id, (p_biological, -interface_id)) AS omitted_interface_id
    FROM (SELECT entry_id, assembly_id, chains, unnest(omitted_type_ids) AS type_id FROM assemblies)
    JOIN (SELECT entry_id, interface_id, type_id, chain1, chain2 FROM interfaces) USING (entry_id, type_id)
    JOIN type_scores USING (entry_id, type_id)
    WHERE list_has_any(chains, [chain1, chain2])
    GROUP BY ALL
),
pairings AS (
    SELECT entry_id, assembly_id, candidate_id, rank, probability::DECIMAL(18, 15) AS share,
        list_contains(candidate_ids, candidate_id) AS agrees,
        bool_or(agrees) OVER (PARTITION BY entry_id, candidate_id) AS is_deposited,
        list_has_any(type_ids, omitted_type_ids || coalesce(unfinished_type_ids, [])) AS is_larger
    FROM predicted_assemblies
    JOIN (SELECT entry_id, candidate_id, type_ids FROM candidates) USING (entry_id, candidate_id)
    JOIN assemblies USING (entry_id)
),
compared AS (
    SELECT entry_id, assembly_id,
        coalesce(sum(share) FILTER (is_larger AND NOT agrees), 0)::DOUBLE AS p_omits,
        coalesce(sum(share) FILTER (agrees), 0)::DOUBLE AS p_predicted,
        bool_or(agrees AND rank = 1) AS is_likeliest,
        arg_min(candidate_id, rank) FILTER (agrees AND share > 0) AS best_candidate_id,
        arg_min(candidate_id, rank) FILTER (NOT agrees AND share > 0) AS suggested_candidate_id,
        arg_min(candidate_id, rank) FILTER (NOT is_deposited AND share > 0) AS replacement_candidate_id
    FROM pairings
    GROUP BY ALL
),
gathered AS (
    SELECT * REPLACE (coalesce(p_holds, 1) AS p_holds),
        space_group IS NOT NULL AS has_lattice,
        ${is_free_particle.sql} AS is_free,
        regexp_matches(coalesce(details, ''), '(?i)helical') OR coalesce(has_screw_operator AND is_free, false) AS is_filament,
        coalesce((symmetry = 'I' OR regexp_matches(details, '(?i)icosahedral')) AND closed IS NOT false, false) AS is_shell,
        ${defect.sql} AS defect
    FROM assemblies
    JOIN compared USING (entry_id, assembly_id)
    LEFT JOIN inside USING (entry_id, assembly_id)
    LEFT JOIN omitted USING (entry_id, assembly_id)
    JOIN (SELECT entry_id, method, space_group, no_b_reason FROM entries) USING (entry_id)
    JOIN (
        SELECT entry_id, count(*) AS n_chains, count(DISTINCT entity) AS n_proteins, max(n_residues) AS longest_chain,
            list(chain) FILTER (lacks_side_chains) AS traces
        FROM chains GROUP BY ALL
    ) USING (entry_id)
)
SELECT gathered.*,
    ${abstention.sql} AS abstention,
    len(candidate_ids) = 0 AS outside_candidates,
    -- Depositors of a complex take care to keep its partners together, so there it is no sign of neglect.
    n_proteins = 1 AND subunits = n_chains AND len(list_distinct(chains)) = subunits AS is_asymmetric_unit,
    list_filter(evidence, lambda experiment: experiment <> 'homology') AS experiments,
    len(experiments) > 0 AS cites_experiment,
    CASE
        WHEN NOT outside_candidates THEN p_predicted
        WHEN len(omitted_nucleic_ids) > 0 OR nucleic_packing_id IS NOT NULL THEN ${NUCLEIC_RULE_ERROR}
        -- Asymmetric complexes are real, though no candidate has them.
        ELSE p_holds * (1 - p_omits)
    END AS p_right,
    ln((greatest(1 - p_right, 0) + ${PROBABILITY_FLOOR}) / (greatest(p_right, 0) + ${PROBABILITY_FLOOR})) AS doubt,
    suggested
FROM gathered
LEFT JOIN (
    SELECT entry_id, candidate_id AS suggested_candidate_id, stoichiometry || ' (' || symmetry || ')' AS suggested
    FROM candidates
) USING (entry_id, suggested_candidate_id)
