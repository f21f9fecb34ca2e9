-- Rows measured before `candidate_parts` existed have only each candidate's largest part.
SELECT entry_id, candidate_id, part_id, subunits, stoichiometry, symmetry, chains, operators, nucleic_chains,
    nucleic_operators, type_ids, assembly_ids
FROM candidate_parts
UNION ALL
SELECT entry_id, candidate_id, 1, subunits, stoichiometry, symmetry, chains, NULL, NULL, NULL, type_ids,
    coalesce(assembly_ids, [])
FROM candidates
LEFT JOIN (
    SELECT entry_id, candidate_id, subunits, list(assembly_id) AS assembly_ids
    FROM (SELECT entry_id, assembly_id, subunits, unnest(candidate_ids) AS candidate_id FROM assemblies)
    GROUP BY ALL
) USING (entry_id, candidate_id, subunits)
WHERE operators IS NULL
