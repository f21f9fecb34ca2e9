-- The largest copy of each interface type, with what the curators said of it.
WITH decided AS (
    SELECT entry_id, status, interface_ids, [list_min(cut) FOR cut IN cuts] AS holding_ids, reviews.advice
    FROM reviews JOIN assemblies USING (entry_id, assembly_id)
    WHERE status IN ('accepted', 'dismissed')
), curated AS (
    SELECT entry_id,
        count(*) FILTER (status = 'dismissed') = any_value(n_assemblies) AS all_right,
        flatten(list(interface_ids) FILTER (status = 'dismissed')) AS right_ids,
        flatten(list(holding_ids) FILTER (status = 'dismissed')) AS holding_ids,
        flatten(list(interface_ids) FILTER (status = 'accepted')) AS wrong_ids,
        any_value(type_ids) FILTER (status = 'accepted' AND decided.advice = advised.advice) AS endorsed_ids
    FROM decided
    JOIN (SELECT entry_id, count(*) AS n_assemblies FROM assemblies GROUP BY 1) USING (entry_id)
    LEFT JOIN advised USING (entry_id)
    GROUP BY entry_id
), judged AS (
    SELECT entry_id, type_id,
        CASE
            WHEN bool_or(type_id IN holding_ids) THEN 'confirmed'
            WHEN bool_or(interface_id IN right_ids OR type_id IN endorsed_ids) THEN 'allowed'
            WHEN bool_or(all_right OR interface_id IN wrong_ids) THEN 'rejected'
        END AS review
    FROM interfaces JOIN curated USING (entry_id)
    GROUP BY ALL
), sides AS (
    SELECT entry_id, chain, min(sequence_id) AS sequence_id FROM chains GROUP BY ALL
)
SELECT entry_id, interface_id, chain1, chain2, operator, homomeric, sequence_id1, sequence_id2,
    -- Two peptides have no cluster in the store.
    coalesce(cluster_id, least(sequence_id1, sequence_id2) || '+' || greatest(sequence_id1, sequence_id2)) AS cluster_id,
    p_biological, p_permanent, area, n_crystal_forms, n_related_forms, n_annotating_forms, annotated, review,
    method, resolution, released,
    coalesce(review = 'confirmed' OR (p_biological >= $min_probability AND review IS DISTINCT FROM 'rejected'), false)
        AS biological
FROM interfaces
JOIN chosen_entries USING (entry_id)
JOIN interface_calls USING (entry_id, interface_id)
JOIN interface_support USING (entry_id, interface_id, type_id)
JOIN (SELECT entry_id, chain AS chain1, sequence_id AS sequence_id1 FROM sides) USING (entry_id, chain1)
JOIN (SELECT entry_id, chain AS chain2, sequence_id AS sequence_id2 FROM sides) USING (entry_id, chain2)
LEFT JOIN judged USING (entry_id, type_id)
WHERE interface_id = type_id AND (
    review = 'confirmed' OR (p_biological >= $min_probability AND review IS DISTINCT FROM 'rejected')
    -- A crystal contact, by every kind of evidence.
    OR ($negatives AND in_lattice AND p_biological <= $max_negative AND review IS DISTINCT FROM 'allowed'
        AND (review = 'rejected' OR annotated IS NOT TRUE) AND coalesce(n_annotating_forms, 0) <= coalesce(annotated, false)::INT))
ORDER BY entry_id, interface_id
