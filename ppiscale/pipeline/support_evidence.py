"""Regroups the families' results by entry, so that a verdict needs one look-up and no other entry."""

from ppiscale.store.tables.support import ASSEMBLY_SUPPORT, INTERFACE_SUPPORT

INTERFACE_SUPPORT_SQL = """
    SELECT entry_id, interface_id, type_id, cluster_id, n_crystal_forms, n_related_forms, n_annotating_forms,
        annotated,
        CASE
            WHEN cluster_id IS NULL AND entry_id IN (FROM unfinished) THEN 'its family could not be compared'
            WHEN cluster_id IS NULL THEN 'a side is a short peptide or has too few known residues'
            WHEN n_related_forms IS NULL THEN 'neither the entry nor a relative has a crystal lattice'
        END AS no_support_reason
    FROM interfaces LEFT JOIN family_interfaces USING (entry_id, type_id)
    ORDER BY entry_id, interface_id"""

ASSEMBLY_SUPPORT_SQL = """
    WITH known AS (
        SELECT entry_id, type_id, other_forms, other_showing, other_annotating, other_same_protein,
            (other_annotating / other_forms, other_showing / other_forms, -other_forms, -type_id) AS backing
        FROM family_interfaces
        WHERE other_forms > 0 AND entry_id IN (SELECT entry_id FROM assemblies)
    ), cuts_held AS (
        -- Absence says nothing about a cut that a peptide or a new partner may hold.
        SELECT entry_id, assembly_id, arg_max(type_id, backing) AS type_id, max(backing) AS strongest,
            count(backing) = count(*) OR coalesce(max(other_showing) > 0, false) AS decided
        FROM (
            SELECT entry_id, assembly_id, cut, unnest(cut) AS type_id
            FROM (SELECT entry_id, assembly_id, unnest(cuts) AS cut FROM assemblies)
        )
        LEFT JOIN known USING (entry_id, type_id)
        GROUP BY entry_id, assembly_id, cut
    ), weakest AS (
        SELECT entry_id, assembly_id, arg_min(type_id, strongest) FILTER (decided) AS held_type_id,
            bool_and(decided) AS all_held
        FROM cuts_held GROUP BY ALL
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
    ORDER BY chosen.entry_id, assembly_id"""

EVIDENCE = {INTERFACE_SUPPORT: INTERFACE_SUPPORT_SQL, ASSEMBLY_SUPPORT: ASSEMBLY_SUPPORT_SQL}
"""Each table's query. They read `unfinished`, the entries of the families that failed."""
