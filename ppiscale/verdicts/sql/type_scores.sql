WITH alone AS (
    -- Decimals add up exactly, so the order of the rows leaves no trace.
    -- Without side chains only the area is left to rank the candidates by.
    SELECT entry_id, type_id, coalesce(avg(log_odds::DECIMAL(18, 9)), ${AREA_LOG_ODDS} * ln(max(area) / ${EVEN_ODDS_AREA})) AS log_odds,
        max(avidity) AS avidity, max(builds_on) AS builds_on, bool_or(n_disulfides > 0 AND closes) AS covalent
    FROM interface_scores
    JOIN interfaces USING (entry_id, interface_id, type_id)
    GROUP BY ALL
),
in_context AS (
    -- Interfaces that bind at once count as one of their summed area, as far as what they build on is real.
    SELECT own.entry_id, own.type_id, 1 / (1 + exp(-own.log_odds)) AS p_alone, greatest(
        own.log_odds + ${AREA_LOG_ODDS} * ln(own.avidity) * coalesce(1 / (1 + exp(-base.log_odds)), 1),
        if(own.covalent, ${DISULFIDE_LOG_ODDS}, NULL)
    ) AS log_odds
    FROM alone own
    LEFT JOIN alone base ON base.entry_id = own.entry_id AND base.type_id = own.builds_on
)
SELECT *, 1 / (1 + exp(-log_odds)) AS p_biological
FROM in_context
