-- Which candidate is recommended depends on the relatives, and so on thresholds. This prepares each assembly's
-- words for every candidate that could be, and leaves little to do when the verdicts are read.
WITH options AS (
    SELECT entry_id, assembly_id, unnest(list_distinct(
        list(best_candidate_id) OVER (PARTITION BY entry_id) || [suggested_candidate_id, replacement_candidate_id]
    )) AS candidate_id, defect, weakest_interface_id, clashing_interface_id, outside_candidates
    FROM assembly_evidence WHERE abstention IS NULL
),
wanted_parts AS (
    SELECT *, stoichiometry || ' (' || symmetry || ')' AS formula,
        chains || coalesce(nucleic_chains, []) AS all_chains, operators || coalesce(nucleic_operators, []) AS all_operators
    FROM (${parts.sql}) SEMI JOIN options USING (entry_id, candidate_id)
),
named_parts AS (${part_words.sql}),
described AS (${interface_words.sql}),
replacing AS (
    SELECT entry_id, assembly_id, candidate_id,
        arg_min(formula, part_id) AS suggested, max(part.subunits) AS largest_part,
        list_distinct(flatten(list(type_ids))) AS new_types,
        list_sort(list_distinct(flatten(list(assembly_ids)))) AS deposited_ids,
        coalesce(list(words ORDER BY part_id) FILTER (len(assembly_ids) = 0), []) AS new_parts
    FROM options
    JOIN (SELECT entry_id, assembly_id, chains AS own_chains FROM assemblies) USING (entry_id, assembly_id)
    JOIN named_parts part USING (entry_id, candidate_id)
    WHERE list_has_any(part.chains, own_chains)
    GROUP BY ALL
),
differences AS (
    SELECT entry_id, assembly_id, candidate_id,
        arg_min(words, (interface_id IS DISTINCT FROM weakest_interface_id, interface_id))
            FILTER (is_inside AND NOT is_kept) AS lost,
        arg_min(words, interface_id) FILTER (is_kept AND NOT type_is_inside AND touches) AS gained,
        arg_min(words, interface_id) FILTER (is_kept AND type_is_inside AND touches) AS continued
    FROM (
        SELECT *, list_contains(interface_ids, interface_id) AS is_inside, list_contains(new_types, type_id) AS is_kept,
            list_has_any(chains, [chain1, chain2]) AS touches,
            bool_or(is_inside) OVER (PARTITION BY entry_id, assembly_id, candidate_id, type_id) AS type_is_inside
        FROM options
        JOIN (SELECT entry_id, assembly_id, chains, interface_ids FROM assemblies) USING (entry_id, assembly_id)
        JOIN (SELECT entry_id, assembly_id, candidate_id, new_types FROM replacing) USING (entry_id, assembly_id, candidate_id)
        JOIN described USING (entry_id)
    )
    GROUP BY ALL
)
SELECT entry_id, assembly_id, candidate_id, suggested, deposited_ids, new_parts,
    CASE
        WHEN defect IS NOT NULL THEN defect
        WHEN lost IS NOT NULL AND gained IS NOT NULL THEN 'other_interface'
        WHEN lost IS NOT NULL OR largest_part < subunits THEN 'crystal_contact'
        ELSE 'missed_interface'
    END AS kind,
    ${objection.sql} AS objection,
    ${suggestion.sql} AS suggestion
FROM options
JOIN assemblies USING (entry_id, assembly_id)
LEFT JOIN replacing USING (entry_id, assembly_id, candidate_id)
LEFT JOIN differences USING (entry_id, assembly_id, candidate_id)
