-- Densities are per buried atom, so `area` enters only through `small_area` and `lattice_area`.
SELECT
    entry_id, interface_id, type_id, alternatives, lacks_side_chains,
    n_fully_buried_atoms / n_buried_atoms AS fully_buried_atoms,
    n_core_residues / n_buried_atoms AS core_residues,
    n_hydrogen_bonds / n_buried_atoms AS hydrogen_bonds,
    n_like_charges / n_buried_atoms AS like_charges,
    n_side_chain_contacts / n_buried_atoms AS side_chain_contacts,
    apolar_share,
    surface_apolar_share,
    terminal_share,
    ${ALIPHATIC_SHARE} AS aliphatic_share,
    ${AROMATIC_SHARE} AS aromatic_share,
    ${ACIDIC_SHARE} AS acidic_share,
    ${ARGININE_SHARE} AS arginine_share,
    ln(shorter_chain) AS log_chain_length,
    ln(greatest(extension, 1)) AS log_extension,
    buried_b - surface_b AS b_contrast,
    ln(least(area, ${SMALL_AREA})) AS small_area,
    -- Two chains and no header are a pair cut from some crystal, or a model. The only labelled pairs of that
    -- kind were matched in size to their crystal contacts, so they cannot say what a large area means there.
    no_lattice_reason IS NOT NULL AND method IS NULL AND n_chains = 2 AS bare_pair,
    if(bare_pair, NULL, ln(greatest(area, ${SMALL_AREA}))) AS lattice_area,
    if(bare_pair, NULL, log_chain_length) AS lattice_chain_length,
    if(bare_pair, NULL, log_extension) AS lattice_extension,
    (no_lattice_reason IS NOT NULL)::INT AS outside_lattice,
    -- No labelled lattice has two different proteins, so their lesser contacts are put halfway.
    CASE WHEN "symmetric" OR joins_proteins THEN 0 WHEN closes AND NOT homomeric THEN 0.5 ELSE 1 END AS lopsided,
    joins_proteins::INT AS joins_proteins,
    core_conservation_z AS conservation
FROM interfaces
LEFT JOIN (SELECT entry_id, no_lattice_reason, method, n_chains FROM entries) USING (entry_id)
LEFT JOIN interface_evolution USING (entry_id, interface_id)
