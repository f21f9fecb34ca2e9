-- The threshold `flag` moves only `flagged` and the wording; the dashboard's Thresholds page relies on that.
WITH decided AS (
    SELECT * EXCLUDE (suggested, suggested_candidate_id),
        if(is_recommended, suggested_candidate_id, coalesce(recommended_id, suggested_candidate_id)) AS candidate_id,
        omits_backed_interface OR held_type_id IS NULL AS about_omitted,
        if(about_omitted, omitted_other_forms, held_other_forms) AS n_forms,
        if(about_omitted, omitted_other_showing, held_other_showing) AS n_showing,
        if(about_omitted, omitted_other_annotating, held_other_annotating) AS n_annotating
    FROM (${decision.sql})
)
SELECT decided.*, candidate_id AS suggested_candidate_id, suggested, deposited_ids, new_parts,
    if(relatives_verdict = 'disagree' AND own_suspicion <= ${KEPT_SUSPICION}, 'disagrees_with_relatives',
        coalesce(option.kind, own_kind)) AS kind,
    ${relatives_reason.sql} AS relatives_reason,
    CASE
        WHEN NOT flagged OR (objection IS NULL AND defect IS NOT NULL) THEN own_reason
        WHEN is_recommended OR objection IS NULL
            THEN 'It is the best on offer, but not certain' || coalesce(': ' || objection, '') || '.' || citation
        ELSE upper(objection[1]) || objection[2:] || coalesce('; suggested instead: ' || suggestion, '') || '.' || citation
    END || if(relatives_verdict IS NULL, '', ' ' || relatives_reason) AS reason
FROM decided
LEFT JOIN assembly_options option USING (entry_id, assembly_id, candidate_id)
