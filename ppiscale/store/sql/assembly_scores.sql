WITH described AS (
    SELECT entry_id, interface_id,
        format('interface {} ({}-{}, {:.0f} Å², {:.0f}% likely to be real)',
            interface_id, chain1, chain2, area, 100 * p_biological) AS words
    FROM interfaces
    JOIN (SELECT entry_id, type_id AS interface_id, p_biological FROM type_scores) USING (entry_id, interface_id)
),
weighed AS (
    SELECT *,
        -- Labelled dimers were drawn from deposited assemblies, so the fit never meets one that all assemblies
        -- omit. Bayes' rule covers that case, taking a real interface to be omitted one time in nine.
        ln((p_omits + 1e-5) / (1 - p_omits + 1e-5) / 9) AS omission_log_odds,
        list_filter(evidence, lambda experiment: experiment <> 'homology') AS experiments,
        CASE
            WHEN problem IS NOT NULL THEN 'it cannot be built, as ' || problem
            WHEN subunits = 0 THEN 'it has no protein chain'
            WHEN symmetry = 'I' OR regexp_matches(details, '(?i)icosahedral|helical')
                THEN 'it is a capsid or a filament'
            WHEN clashing_interface_id IS NOT NULL THEN NULL
            WHEN no_lattice_reason IS NOT NULL THEN 'there is no lattice to compare it with, as ' || no_lattice_reason
            WHEN n_nucleic_acids > 0 AND (pieces > 1 OR p_holds < 0.5) THEN 'nucleic acid may hold it together'
            WHEN list_has_any(chains, traces) THEN 'the model lacks side chains'
            WHEN longest_chain < 20 THEN 'the entry has only short peptides'
        END AS abstention,
        CASE
            WHEN abstention IS NOT NULL THEN NULL
            WHEN clashing_interface_id IS NOT NULL THEN 'clash'
            WHEN pieces > 1 THEN 'disconnected'
            WHEN p_holds <= 0.5 AND p_omits >= 0.5 THEN 'other_interface'
            WHEN 1 - p_holds > p_omits THEN 'crystal_contact'
            WHEN p_omits > 0 THEN 'missed_interface'
        END AS kind
    FROM assemblies
    JOIN assembly_evidence USING (entry_id, assembly_id)
    JOIN (SELECT entry_id, no_lattice_reason FROM entries) USING (entry_id)
    JOIN (
        SELECT entry_id, max(n_residues) AS longest_chain, list(chain) FILTER (lacks_side_chains) AS traces
        FROM chains GROUP BY ALL
    ) USING (entry_id)
)
SELECT weighed.*,
    CASE
        WHEN abstention IS NOT NULL THEN NULL
        WHEN kind IN ('clash', 'disconnected') THEN 0.95
        -- Too few labelled assemblies cite an experiment to fit its weight, so it divides the odds by about 4.5.
        ELSE 1 / (1 + exp(if(len(experiments) > 0, 1.5, 0) - greatest(${suspicion}, omission_log_odds)))
    END AS suspicion,
    CASE
        WHEN abstention IS NOT NULL THEN 'Not judged: ' || abstention
        WHEN kind = 'clash' THEN format('Its chains run through each other at interface {}', clashing_interface_id)
        WHEN kind = 'disconnected' THEN format('Its {} subunits form {} groups that do not touch', subunits, pieces)
        WHEN kind IS NULL THEN 'The lattice offers no other assembly'
        WHEN doubt < 0 AND kind = 'crystal_contact' THEN 'The lattice supports it; its weakest link is ' || weak.words
        WHEN doubt < 0 THEN 'The lattice supports it; the best that it leaves out is ' || omitted.words
        WHEN kind = 'other_interface' THEN format('It rests on {} and leaves out {}', weak.words, omitted.words)
        WHEN kind = 'crystal_contact' THEN 'It is held together only by ' || weak.words
        ELSE 'It leaves out ' || omitted.words
    END
    || if(abstention IS NULL AND len(experiments) > 0, ', with ' || array_to_string(experiments, ' and ') || ' cited for it', '')
    || if(abstention IS NULL AND (doubt >= 0 OR kind IN ('clash', 'disconnected')), coalesce('; suggested instead: ' || suggested, ''), '')
    || '.' AS reason
FROM weighed
LEFT JOIN described weak ON weak.entry_id = weighed.entry_id AND weak.interface_id = weakest_interface_id
LEFT JOIN described omitted ON omitted.entry_id = weighed.entry_id AND omitted.interface_id = omitted_interface_id
