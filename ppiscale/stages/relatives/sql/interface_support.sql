SELECT entry_id, interface_id, type_id, cluster_id, n_crystal_forms, n_related_forms, n_annotating_forms,
    annotated,
    CASE
        WHEN family_id1 IS NULL OR family_id2 IS NULL THEN 'a side is a short peptide or has too few known residues'
        WHEN n_related_forms IS NULL THEN 'neither the entry nor a relative has a crystal lattice'
    END AS no_support_reason
FROM interfaces LEFT JOIN family_interfaces USING (entry_id, type_id)
ORDER BY entry_id, interface_id
