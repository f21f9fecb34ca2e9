SELECT entry_id, interface_id, type_id,
    CASE
        WHEN alternatives THEN -${MAX_LOG_ODDS}
        -- Without side chains only the area is left to rank the candidates by.
        WHEN lacks_side_chains THEN ${AREA_LOG_ODDS} * ln(area / ${EVEN_ODDS_AREA})
        ELSE ${biological}
    END AS log_odds
FROM interface_features
