WITH known AS (
    SELECT entry_id, type_id, other_forms, other_showing, other_annotating, other_same_protein,
        (other_annotating / other_forms, other_showing / other_forms, -other_forms, -type_id) AS backing
    FROM family_interfaces
    WHERE other_forms > 0 AND entry_id IN (SELECT entry_id FROM assemblies)
), strengths AS (
    -- Absence says nothing about a cut that a peptide or a new partner may hold, but recurrence settles it.
    SELECT entry_id, type_id, backing AS strength, other_showing > 0 AS settles_cut FROM known
), weakest AS (
    SELECT entry_id, assembly_id, type_id AS held_type_id, all_cuts_known AS all_held FROM (${weakest_link.sql})
), likeliest AS (
    SELECT entry_id, assembly_id, arg_max(type_id, backing) AS omitted_type_id,
        count(backing) = count(*) AS all_omitted
    FROM (SELECT entry_id, assembly_id, unnest(omitted_type_ids) AS type_id FROM assemblies)
    LEFT JOIN known USING (entry_id, type_id)
    GROUP BY ALL
)
SELECT chosen.*, coalesce(all_held, true) AND coalesce(all_omitted, true) AS complete,
    held.other_forms AS held_other_forms, omitted.other_forms AS omitted_other_forms,
    held.other_showing AS held_other_showing, omitted.other_showing AS omitted_other_showing,
    held.other_annotating AS held_other_annotating, omitted.other_annotating AS omitted_other_annotating,
    held.other_same_protein AS held_other_same_protein,
    omitted.other_same_protein AS omitted_other_same_protein
FROM (FROM weakest FULL JOIN likeliest USING (entry_id, assembly_id)) chosen
LEFT JOIN known held ON held.entry_id = chosen.entry_id AND held.type_id = held_type_id
LEFT JOIN known omitted ON omitted.entry_id = chosen.entry_id AND omitted.type_id = omitted_type_id
WHERE held_type_id IS NOT NULL OR omitted_type_id IS NOT NULL
ORDER BY chosen.entry_id, assembly_id
