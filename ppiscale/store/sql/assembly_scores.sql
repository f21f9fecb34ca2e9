WITH described AS (
    SELECT entry_id, interface_id,
        format('interface {} ({}-{}, {:.0f} Å², {:.0f}% likely biological)',
            interface_id, chain1, chain2, area, 100 * p_biological) AS words
    FROM interfaces
    JOIN (SELECT entry_id, type_id AS interface_id, p_biological FROM type_scores) USING (entry_id, interface_id)
),
weighed AS (
    SELECT *,
        1 - p_holds AS p_falls,
        1 - p_holds * (1 - p_omits) AS p_wrong,
        CASE
            WHEN problem IS NOT NULL THEN 'it cannot be built: ' || problem
            WHEN subunits = 0 THEN 'it has no protein chain'
            WHEN symmetry = 'I' OR regexp_matches(details, '(?i)icosahedral|helical')
                THEN 'it is a capsid or a filament'
            WHEN no_lattice_reason IS NOT NULL THEN 'it has no crystal lattice, as ' || no_lattice_reason
            WHEN n_nucleic_acids > 0 AND (pieces > 1 OR p_holds < 0.5) THEN 'nucleic acid may hold it together'
        END AS abstention
    FROM assemblies
    JOIN assembly_evidence USING (entry_id, assembly_id)
    JOIN (SELECT entry_id, no_lattice_reason FROM entries) USING (entry_id)
),
judged AS (
    SELECT *,
        CASE
            WHEN abstention IS NOT NULL THEN NULL
            WHEN clashing_interface_id IS NOT NULL THEN 'clash'
            WHEN pieces > 1 THEN 'disconnected'
            WHEN p_falls >= 0.5 AND p_omits >= 0.5 THEN 'other_interface'
            WHEN p_falls > p_omits THEN 'crystal_contact'
            WHEN p_omits > 0 THEN 'missed_interface'
        END AS kind
    FROM weighed
)
SELECT judged.*,
    CASE
        WHEN abstention IS NOT NULL THEN NULL
        WHEN kind IN ('clash', 'disconnected') THEN 0.95
        ELSE p_wrong
    END AS suspicion,
    CASE
        WHEN abstention IS NOT NULL THEN 'Not judged: ' || abstention
        WHEN kind = 'clash' THEN format('Its chains run through each other at interface {}', clashing_interface_id)
        WHEN kind = 'disconnected' THEN format('Its {} subunits form {} groups that do not touch', subunits, pieces)
        WHEN kind = 'other_interface' THEN format('It rests on {} and leaves out {}', weak.words, omitted.words)
        WHEN kind = 'crystal_contact' THEN 'Its weakest link is ' || weak.words
        WHEN kind = 'missed_interface' THEN 'It leaves out ' || omitted.words
        ELSE 'The lattice offers no other assembly'
    END || '.' AS reason
FROM judged
LEFT JOIN described weak ON weak.entry_id = judged.entry_id AND weak.interface_id = weakest_interface_id
LEFT JOIN described omitted ON omitted.entry_id = judged.entry_id AND omitted.interface_id = omitted_interface_id
