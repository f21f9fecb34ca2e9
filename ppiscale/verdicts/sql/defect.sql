-- What rules an assembly out, whatever its interfaces are like.
CASE
    WHEN problem IS NOT NULL OR subunits = 0 THEN NULL
    WHEN clashing_interface_id IS NOT NULL THEN 'clash'
    WHEN is_shell OR is_filament THEN NULL
    WHEN NOT closed AND (is_free OR regexp_matches(details, '(?i)icosahedral')) THEN 'incomplete'
    -- Chains that were observed in one particle may be linked by what was too blurred to model.
    WHEN pieces > 1 AND NOT (is_free AND (closed OR len(list_distinct(chains)) = subunits)) THEN 'disconnected'
END
