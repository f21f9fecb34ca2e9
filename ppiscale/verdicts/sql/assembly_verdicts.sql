WITH compared AS (
    SELECT * EXCLUDE (suspicion, kind, reason), suspicion AS own_suspicion, kind AS own_kind, reason AS own_reason,
        omitted_other_annotating >= threshold('relatives_forms')
            AND omitted_other_annotating >= threshold('relatives_share') * omitted_other_forms AS omits_backed_interface,
        held_other_annotating >= threshold('relatives_forms')
            AND held_other_annotating >= threshold('relatives_share') * held_other_forms AS held_by_backed_interface,
        -- Homologs often assemble differently, so only forms of the same protein make an absence count.
        held_other_showing = 0 AND held_other_same_protein >= threshold('relatives_absent_forms') AS held_by_absent_interface,
        omitted_other_showing = 0 AND omitted_other_same_protein >= threshold('relatives_absent_forms') AS omits_absent_interface
    FROM assembly_scores
    LEFT JOIN assembly_support USING (entry_id, assembly_id)
),
weighed AS (
    SELECT *,
        CASE
            WHEN own_suspicion IS NULL THEN NULL
            WHEN omits_backed_interface OR held_by_absent_interface THEN 'disagree'
            WHEN own_kind IN ('clash', 'disconnected') OR NOT complete THEN NULL
            WHEN omits_absent_interface AND (held_by_backed_interface OR held_type_id IS NULL) THEN 'agree'
            -- That its links recur is no answer to a doubt about what it leaves out.
            WHEN held_by_backed_interface AND (own_kind IS NULL OR own_kind = 'crystal_contact' OR own_suspicion < 0.5) THEN 'agree'
        END AS relatives_verdict,
        CASE relatives_verdict
            WHEN 'disagree' THEN greatest(own_suspicion, threshold('relatives_suspicion'))
            WHEN 'agree' THEN own_suspicion * threshold('relatives_odds')
                / (1 - own_suspicion + own_suspicion * threshold('relatives_odds'))
            ELSE own_suspicion
        END AS suspicion,
        coalesce(omits_backed_interface, false) OR held_type_id IS NULL AS about_omitted,
        if(about_omitted, omitted_other_forms, held_other_forms) AS n_forms,
        if(about_omitted, omitted_other_showing, held_other_showing) AS n_showing,
        if(about_omitted, omitted_other_annotating, held_other_annotating) AS n_annotating
    FROM compared
)
SELECT *,
    coalesce(suspicion >= threshold('flag'), false) AS flagged,
    if(relatives_verdict = 'disagree' AND own_suspicion < threshold('flag'), 'disagrees_with_relatives', own_kind) AS kind,
    ${relatives_reason.sql} AS relatives_reason,
    if(relatives_verdict IS NULL, own_reason, own_reason || ' ' || relatives_reason) AS reason
FROM weighed
