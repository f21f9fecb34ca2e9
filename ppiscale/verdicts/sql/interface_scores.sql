WITH held AS (
    SELECT entry_id, type_id, sum(interface_chance::DECIMAL(18, 12))::DOUBLE AS p_held
    FROM (SELECT entry_id, candidate_id, unnest(type_ids) AS type_id FROM candidates)
    JOIN predicted_assemblies USING (entry_id, candidate_id)
    GROUP BY ALL
)
SELECT entry_id, interface_id, type_id,
    CASE
        WHEN ${is_model.sql}
            THEN 'it is a model, or nothing shows otherwise: no experimental method, no cell and no real B-factors'
        WHEN lacks_side_chains THEN 'one side lacks side chains'
    END AS no_call_reason,
    -- No candidate holds a fibre's interface, or one that only some copies of a protein have.
    if(no_call_reason IS NULL, coalesce((1 - ${OWN_SHARE}) * p_held + ${OWN_SHARE} * p_binds, p_binds), NULL) AS p,
    p AS p_biological,
    ln(p / (1 - p)) AS log_odds
FROM (SELECT entry_id, interface_id, type_id, lacks_side_chains FROM interfaces)
JOIN (SELECT entry_id, type_id, p_biological AS p_binds FROM type_scores) USING (entry_id, type_id)
LEFT JOIN held USING (entry_id, type_id)
LEFT JOIN (SELECT entry_id, method, space_group, no_b_reason FROM entries) USING (entry_id)
