-- The probability that an assembly is wrong, from its own entry alone.
CASE
    WHEN abstention IS NOT NULL THEN NULL
    WHEN kind IN ('clash', 'disconnected') THEN ${BROKEN_SUSPICION}
    ELSE 1 / (1 + exp(if(len(experiments) > 0, ${EXPERIMENT_LOG_ODDS}, 0) - greatest(
        ${suspicion},
        -- Labelled dimers were drawn from deposited assemblies, so the fit never meets one that all
        -- assemblies omit. Bayes' rule covers that case.
        ln((p_omits + ${PROBABILITY_FLOOR}) / (1 - p_omits + ${PROBABILITY_FLOOR}) / ${OMISSION_ODDS_DIVISOR})
    )))
END
