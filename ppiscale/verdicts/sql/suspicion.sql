-- The probability that an assembly is wrong, from its own entry alone.
CASE
    WHEN abstention IS NOT NULL THEN NULL
    WHEN defect IS NOT NULL THEN ${BROKEN_SUSPICION}
    WHEN is_shell OR is_filament THEN ${SOUND_SUSPICION}
    -- What the entry itself favours is not flagged: there would be nothing better to suggest.
    ELSE least(1 / (1 + exp(-${suspicion})), if(is_likeliest, ${KEPT_SUSPICION}, 1))
END
