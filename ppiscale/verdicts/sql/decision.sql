-- One candidate is recommended for each entry: the best that holds its least suspicious assembly, unless that
-- too would be flagged. Every part of it stays under the default threshold.
WITH compared AS (
    SELECT *,
        CASE relatives_evidence
            WHEN 'backing' THEN threshold('relatives_backing_odds')
            WHEN 'absence' THEN threshold('relatives_absence_odds')
            WHEN 'agreement' THEN threshold('relatives_odds')
            ELSE 1
        END AS odds_factor,
        CASE WHEN relatives_evidence = 'agreement' THEN 'agree' WHEN relatives_evidence IS NOT NULL THEN 'disagree' END
            AS relatives_verdict
    FROM (${relatives_evidence.sql})
),
weighed AS (
    SELECT *,
        greatest(
            if(odds_factor = 1, own_suspicion, own_suspicion * odds_factor / (1 - own_suspicion + own_suspicion * odds_factor)),
            if(relatives_verdict = 'disagree', threshold('relatives_suspicion'), NULL)
        ) AS weighed_suspicion
    FROM compared
),
anchors AS (
    SELECT *,
        if(best_candidate_id IS NOT NULL AND defect IS NULL, weighed_suspicion, NULL) AS as_anchor,
        min(as_anchor) OVER (PARTITION BY entry_id) AS least_suspicion
    FROM weighed
),
anchored AS (
    SELECT *, min(if(as_anchor = least_suspicion, best_candidate_id, NULL)) OVER (PARTITION BY entry_id) AS kept_id
    FROM anchors
)
SELECT *,
    if(least_suspicion <= ${KEPT_SUSPICION}, kept_id, coalesce(replacement_candidate_id, kept_id)) AS recommended_id,
    coalesce(defect IS NULL AND list_contains(candidate_ids, recommended_id), false) AS is_recommended,
    if(is_recommended AND weighed_suspicion > ${KEPT_SUSPICION}, ${KEPT_SUSPICION}, weighed_suspicion) AS suspicion,
    coalesce(suspicion >= threshold('flag'), false) AS flagged
FROM anchored
