-- Decimals add up exactly, so the order of the rows leaves no trace.
SELECT *, 1 / (1 + exp(-log_odds)) AS p_biological
FROM (
    SELECT entry_id, type_id, avg(log_odds::DECIMAL(18, 9)) AS log_odds
    FROM interface_scores
    GROUP BY ALL
)
