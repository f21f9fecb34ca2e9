-- What to do about an entry, in one sentence.
CASE
    WHEN likeliest.candidate_id IS NULL THEN 'Not judged: ' || coalesce(message, 'it has no results') || '.'
    WHEN id_lists IS NULL THEN 'It declares no assembly'
        || if(probability IS NULL, ', and is a model, not an experiment.',
            '; the likeliest is ' || stoichiometry || ' (' || symmetry || '), which `ppiscale annotate` writes.')
    WHEN suspicion IS NULL THEN abstention
    WHEN NOT flagged THEN 'Keep ' || kept_words || '.'
    WHEN dropped IS NULL THEN 'Check ' || unsure_words || ' against the literature: nothing better is on offer.'
    WHEN len(new_parts) > 0 THEN if(len(used) > 0, 'Use ' || used_words || ', and replace ', 'Replace ')
        || dropped_words || ' by ' || ${new_parts_words.sql} || '.'
    WHEN len(used) > 0 THEN 'Use ' || used_words || ', and drop ' || dropped_words || '.'
    ELSE 'Correct or drop ' || dropped_words || '.'
END
