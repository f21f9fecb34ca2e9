-- How a reason names an interface.
SELECT entry_id, interface_id, type_id, chain1, chain2, p_biological,
    'interface ' || interface_id || ' (' || chain1 || '-' || chain2 || ', ' || round(area)::INT || ' Å²'
        || coalesce(', bridged by ' || ligands, '')
        || coalesce(', ' || round(100 * p_biological)::INT || '% likely to be biological', '') || ')' AS words
FROM (SELECT entry_id, interface_id, chain1, chain2, area FROM interfaces)
JOIN interface_scores USING (entry_id, interface_id)
LEFT JOIN (
    SELECT entry_id, interface_id, array_to_string(list_sort(list(DISTINCT ligand)), ' and ') AS ligands
    FROM ligand_bridges WHERE kind IN ('ligand', 'metal') GROUP BY ALL
) USING (entry_id, interface_id)
