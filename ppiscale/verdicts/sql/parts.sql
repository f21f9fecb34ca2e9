SELECT entry_id, candidate_id, part_id, subunits, stoichiometry, symmetry, chains, operators, nucleic_chains,
    nucleic_operators, type_ids, assembly_ids
FROM candidate_parts
UNION ALL
-- Rows measured before `candidate_parts` existed know a candidate's largest part, and those that are deposited.
SELECT entry_id, candidate_id,
    row_number() OVER (PARTITION BY entry_id, candidate_id ORDER BY subunits DESC, assembly_ids),
    subunits, stoichiometry, symmetry, chains, NULL, NULL, NULL, type_ids, assembly_ids
FROM (
    SELECT entry_id, candidate_id, subunits, stoichiometry, symmetry, chains, []::VARCHAR[] AS assembly_ids
    FROM candidates WHERE operators IS NULL
    UNION ALL
    SELECT entry_id, unnest(candidate_ids), subunits, stoichiometry, symmetry, chains, [assembly_id]
    FROM assemblies WHERE operators IS NULL
)
JOIN (SELECT entry_id, candidate_id, type_ids FROM candidates) USING (entry_id, candidate_id)
QUALIFY len(assembly_ids) > 0 OR count(*) OVER (PARTITION BY entry_id, candidate_id, list_sort(chains)) = 1
