-- What other crystal forms say of each assembly.
WITH counted AS (
    SELECT *,
        coalesce(omitted_other_annotating >= threshold('relatives_forms')
            AND omitted_other_annotating >= threshold('relatives_share') * omitted_other_forms, false) AS omits_backed_interface,
        held_other_annotating >= threshold('relatives_forms')
            AND held_other_annotating >= threshold('relatives_share') * held_other_forms AS held_by_backed_interface,
        -- Homologs often assemble differently, so only forms of the same protein make an absence count.
        held_other_showing = 0 AND held_other_same_protein >= threshold('relatives_absent_forms') AS held_by_absent_interface,
        omitted_other_showing = 0 AND omitted_other_same_protein >= threshold('relatives_absent_forms') AS omits_absent_interface
    FROM (SELECT * RENAME (suspicion AS own_suspicion, kind AS own_kind, reason AS own_reason) FROM assembly_scores)
    LEFT JOIN assembly_support USING (entry_id, assembly_id)
)
SELECT *,
    CASE
        WHEN own_suspicion IS NULL OR defect IS NOT NULL THEN NULL
        WHEN omits_backed_interface THEN 'backing'
        WHEN held_by_absent_interface THEN 'absence'
        WHEN NOT complete THEN NULL
        WHEN omits_absent_interface AND (held_by_backed_interface OR held_type_id IS NULL) THEN 'agreement'
        -- That its links recur is no answer to a doubt about what it leaves out.
        WHEN held_by_backed_interface AND (own_kind IS NULL OR own_kind = 'crystal_contact' OR own_suspicion < 0.5)
            THEN 'agreement'
    END AS relatives_evidence
FROM counted
