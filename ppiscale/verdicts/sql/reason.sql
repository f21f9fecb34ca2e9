-- The evidence on an assembly, with no suggestion. `weak` and `omitted` describe those two interfaces.
CASE
    WHEN abstention IS NOT NULL THEN 'Not judged: ' || abstention || '.'
    WHEN defect IS NOT NULL THEN 'I' || coalesce(${defect_words.sql}, '')[2:] || '.' || citation
    ELSE CASE
        WHEN is_shell THEN 'Its operators build a whole shell, and no chains clash'
        WHEN is_filament THEN 'It is a stretch of a filament, and no chains clash'
        WHEN is_free AND subunits = 1 AND doubt < 0 THEN 'It was observed as a single chain, outside any crystal'
        WHEN is_free AND doubt < 0 THEN 'It was observed outside any crystal, and no chains clash'
            || if(pieces > 1, '; what links its ' || pieces || ' groups of subunits is not modelled', '')
        WHEN objection IS NULL THEN if(has_lattice, 'The lattice', 'The file') || ' offers no other assembly'
        WHEN doubt < 0 OR is_likeliest THEN if(has_lattice, 'The lattice supports it', 'Its interfaces support it')
            || coalesce('; its weakest link is ' || weak.words, '')
            || coalesce('; the best that it leaves out is ' || omitted.words, '')
        WHEN suspicion <= ${KEPT_SUSPICION} THEN 'It may well be right, though ' || objection
        ELSE upper(objection[1]) || objection[2:]
    END || '.' || citation
END
