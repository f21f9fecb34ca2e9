SELECT *, 1 / (1 + exp(-log_odds)) AS p_biological
FROM (
    SELECT entry_id, type_id, 1 / (1 + exp(-pair_log_odds)) AS p_alone,
        CASE
            WHEN impossible THEN -${MAX_LOG_ODDS}
            ELSE greatest(${context} - if(defies_membrane, ${MEMBRANE_LOG_ODDS}, 0), if(${is_free_particle.sql}, ${PARTICLE_LOG_ODDS}, NULL))
        END AS log_odds
    FROM type_features
    LEFT JOIN (SELECT entry_id, method, space_group FROM entries) USING (entry_id)
)
