-- Chooses the model for each interface. Training scores its held-out folds with this same expression.
CASE
    WHEN alternatives THEN ${ALTERNATIVES_LOG_ODDS}
    WHEN lacks_side_chains THEN NULL
    WHEN b_contrast IS NULL THEN ${biological_without_b}
    ELSE ${biological}
END
