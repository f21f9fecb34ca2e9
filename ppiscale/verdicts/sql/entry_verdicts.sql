WITH gathered AS (
    SELECT entry_id, bool_or(flagged) AS flagged, max(suspicion) AS suspicion,
        if(bool_or(flagged), min(recommended_id), coalesce(min(kept_id), min(recommended_id))) AS candidate_id,
        arg_max(kind, (suspicion, assembly_id)) FILTER (suspicion IS NOT NULL) AS likeliest_fault,
        min(reason) FILTER (suspicion IS NULL) AS abstention,
        list(assembly_id) FILTER (NOT flagged OR is_recommended) AS kept,
        list(assembly_id) FILTER (flagged AND NOT is_recommended) AS dropped,
        list(assembly_id) FILTER (flagged AND is_recommended) AS unsure,
        flatten(list(deposited_ids) FILTER (flagged AND NOT is_recommended)) AS used,
        list_sort(list_distinct(flatten(list(new_parts) FILTER (flagged AND NOT is_recommended)))) AS new_parts
    FROM (${assembly_verdicts.sql}) verdict
    GROUP BY entry_id
),
listed AS (
    SELECT *,
        -- In the order of their numbers, where the ids are numbers.
        [[ltrim(id) FOR id IN list_sort([lpad(id, greatest(length(id), 8)::INT, ' ') FOR id IN list_distinct(coalesce(ids, []))])]
            FOR ids IN [kept, dropped, unsure, used]] AS id_lists,
        [if(len(ids) = 1, 'assembly ', 'assemblies ') || regexp_replace(array_to_string(ids, ', '), ', ([^,]*)$', ' and \1')
            FOR ids IN id_lists] AS named,
        named[1] AS kept_words, named[2] AS dropped_words, named[3] AS unsure_words, named[4] AS used_words
    FROM gathered
)
SELECT entry_id, coalesce(flagged, false) AS flagged, suspicion, likeliest_fault,
    if(listed.flagged, likeliest_fault, NULL) AS kind,
    coalesce(listed.candidate_id, likeliest.candidate_id) AS candidate_id,
    coalesce(id_lists[1], []) AS keep_assembly_ids, coalesce(id_lists[2], []) AS drop_assembly_ids,
    ${advice.sql} AS advice
FROM (SELECT entry_id, message FROM entries)
LEFT JOIN listed USING (entry_id)
LEFT JOIN (FROM predicted_assemblies WHERE rank = 1) likeliest USING (entry_id)
