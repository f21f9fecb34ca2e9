SELECT *, 1 / (1 + exp(-log_odds)) AS p_biological
FROM (
    SELECT
        entry_id, interface_id, type_id,
        CASE
            WHEN alternatives THEN -12
            WHEN lacks_side_chains THEN NULL
            WHEN b_contrast IS NULL THEN ${biological_without_b}
            ELSE ${biological}
        END AS log_odds
    FROM interface_features
)
