-- Why an assembly cannot be judged, or NULL where it can.
CASE
    WHEN problem IS NOT NULL THEN 'it cannot be built, as ' || problem
    WHEN subunits = 0 THEN 'it has no protein chain'
    WHEN defect = 'clash' THEN NULL
    WHEN ${is_model.sql} THEN 'it is a model, not an experiment'
    WHEN n_nucleic_acids > 0 AND nucleic_chains IS NULL AND (pieces > 1 OR p_holds < 0.5)
        THEN 'nucleic acid may hold it together; the next run will measure that'
    WHEN is_free OR is_shell OR is_filament THEN NULL
    WHEN list_has_any(chains, traces) THEN 'the model lacks side chains'
    WHEN longest_chain < ${SHORTEST_PROTEIN} THEN 'the entry has only short peptides'
END
