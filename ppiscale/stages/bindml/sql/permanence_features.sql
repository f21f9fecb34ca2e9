-- Roots tame the long tails of counts.
SELECT
    entry_id,
    interface_id,
    ln(n_residues) AS log_residues,
    sqrt(n_close_contacts) AS root_close_contacts,
    sqrt(n_hydrogen_bonds) AS root_hydrogen_bonds,
    sign(solvation_energy) * sqrt(abs(solvation_energy)) AS root_solvation_energy,
    backbone_share,
    remaining_share,
    ${AROMATIC_SHARE} AS aromatic_share,
    ${CHARGED_SHARE} AS charged_share,
    ${GLYCINE_SHARE} AS glycine_share,
    sqrt(n_fully_buried_atoms) AS root_fully_buried_atoms,
    shape_complementarity,
    flatness,
    arm_share,
    extension,
    mean_tl_z
FROM interfaces
LEFT JOIN interface_evolution USING (entry_id, interface_id)
