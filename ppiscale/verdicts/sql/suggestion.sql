-- What a candidate puts in an assembly's place.
nullif(array_to_string(list_filter([
    CASE len(deposited_ids)
        WHEN 0 THEN NULL
        WHEN 1 THEN 'assembly ' || deposited_ids[1] || ', which the entry already has'
        ELSE 'assemblies ' || regexp_replace(array_to_string(deposited_ids, ', '), ', ([^,]*)$', ' and \1')
            || ', which the entry already has'
    END,
    ${new_parts_words.sql}
], lambda words: words IS NOT NULL), '; and '), '')
