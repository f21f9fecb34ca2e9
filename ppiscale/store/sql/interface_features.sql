SELECT
    entry_id, interface_id, type_id, alternatives,
    ln(area) AS log_area,
    ln(relative_area) AS log_relative_area,
    (NOT closes OR coalesce(screw > 3, false))::INT AS is_open,
    n_fully_buried_atoms / n_buried_atoms AS fully_buried_atoms,
    apolar_share,
    buried_b - surface_b AS b_contrast
FROM interfaces
