WITH scored AS (
    SELECT *, if(impossible, 3 * ${MAX_LOG_ODDS}, 0) AS penalty,
        ${candidate} - penalty AS log_odds,
        log_chance + uneven * ln(${UNEVEN_PARTS_ODDS}) - penalty AS interface_log_odds
    FROM candidate_features
),
weighed AS (
    -- Integers add up exactly, so the order of the rows leaves no trace.
    SELECT *,
        (1e15 * exp(log_odds - max(log_odds) OVER entry))::HUGEINT AS odds,
        (1e15 * exp(interface_log_odds - max(interface_log_odds) OVER entry))::HUGEINT AS interface_odds
    FROM scored
    WINDOW entry AS (PARTITION BY entry_id)
)
SELECT entry_id, candidate_id, subunits, stoichiometry, symmetry,
    row_number() OVER (PARTITION BY entry_id ORDER BY log_odds DESC, candidate_id) AS rank,
    if(${is_model.sql}, NULL, odds / sum(odds) OVER entry) AS probability,
    interface_odds / sum(interface_odds) OVER entry AS interface_chance
FROM weighed
LEFT JOIN (SELECT entry_id, method, space_group, no_b_reason FROM entries) USING (entry_id)
WINDOW entry AS (PARTITION BY entry_id)
