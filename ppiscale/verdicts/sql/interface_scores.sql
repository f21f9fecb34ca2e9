SELECT *, 1 / (1 + exp(-log_odds)) AS p_biological
FROM (SELECT entry_id, interface_id, type_id, ${interface_log_odds.sql} AS log_odds FROM interface_features)
