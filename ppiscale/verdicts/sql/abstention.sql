-- Why an assembly cannot be judged, or NULL where it can.
CASE
    WHEN problem IS NOT NULL THEN 'it cannot be built, as ' || problem
    WHEN subunits = 0 THEN 'it has no protein chain'
    WHEN symmetry = 'I' OR regexp_matches(details, '(?i)icosahedral|helical')
        THEN 'it is a capsid or a filament'
    WHEN clashing_interface_id IS NOT NULL THEN NULL
    WHEN no_lattice_reason IS NOT NULL THEN 'there is no lattice to compare it with, as ' || no_lattice_reason
    WHEN n_nucleic_acids > 0 AND (pieces > 1 OR p_holds < 0.5) THEN 'nucleic acid may hold it together'
    WHEN list_has_any(chains, traces) THEN 'the model lacks side chains'
    WHEN longest_chain < ${SHORTEST_PROTEIN} THEN 'the entry has only short peptides'
END
