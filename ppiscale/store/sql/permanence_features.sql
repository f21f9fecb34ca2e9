-- `composition` runs ARNDCQEGHILKMFPSTWYV from 1. Roots tame the long tails of counts.
SELECT
    entry_id,
    interface_id,
    ln(n_residues) AS log_residues,
    sqrt(n_close_contacts) AS root_close_contacts,
    sqrt(n_hydrogen_bonds) AS root_hydrogen_bonds,
    sign(solvation_energy) * sqrt(abs(solvation_energy)) AS root_solvation_energy,
    backbone_share,
    remaining_share,
    composition[14] + composition[18] + composition[19] AS aromatic_share,
    composition[2] + composition[4] + composition[7] + composition[12] AS charged_share,
    composition[8] AS glycine_share,
    mean_tl_z
FROM interfaces
LEFT JOIN interface_evolution USING (entry_id, interface_id)
