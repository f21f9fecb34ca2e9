WITH described AS (${interface_words.sql}),
scored AS (
    SELECT *, ${suspicion.sql} AS suspicion
    FROM assembly_evidence
    JOIN (
        SELECT entry_id, assembly_id, subunits, stoichiometry, pieces, contested, candidate_ids FROM assemblies
    ) USING (entry_id, assembly_id)
)
SELECT scored.* EXCLUDE (suggested),
    coalesce(defect, option.kind) AS kind,
    option.suggested,
    if(len(experiments) > 0, ' The entry cites ' || array_to_string(experiments, ' and ') || ' for it.', '') AS citation,
    ${reason.sql} AS reason
FROM scored
LEFT JOIN assembly_options option ON option.entry_id = scored.entry_id AND option.assembly_id = scored.assembly_id
    AND option.candidate_id = suggested_candidate_id
LEFT JOIN described weak ON weak.entry_id = scored.entry_id AND weak.interface_id = weakest_interface_id
LEFT JOIN described omitted ON omitted.entry_id = scored.entry_id AND omitted.interface_id = omitted_interface_id
