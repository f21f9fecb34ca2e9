-- The evidence in one sentence. `weak` and `omitted` describe those two interfaces.
CASE
    WHEN abstention IS NOT NULL THEN 'Not judged: ' || abstention
    WHEN kind = 'clash' THEN format('Its chains run through each other at interface {}', clashing_interface_id)
    WHEN kind = 'disconnected' THEN format('Its {} subunits form {} groups that do not touch', subunits, pieces)
    WHEN kind IS NULL THEN 'The lattice offers no other assembly'
    WHEN doubt < 0 AND kind = 'crystal_contact' THEN 'The lattice supports it; its weakest link is ' || weak.words
    WHEN doubt < 0 THEN 'The lattice supports it; the best that it leaves out is ' || omitted.words
    WHEN kind = 'other_interface' THEN format('It rests on {} and leaves out {}', weak.words, omitted.words)
    WHEN kind = 'crystal_contact' THEN 'It is held together only by ' || weak.words
    ELSE 'It leaves out ' || omitted.words
END
|| if(abstention IS NULL AND len(experiments) > 0, ', with ' || array_to_string(experiments, ' and ') || ' cited for it', '')
|| if(abstention IS NULL AND (doubt >= 0 OR kind IN ('clash', 'disconnected')), coalesce('; suggested instead: ' || suggested, ''), '')
|| '.'
