-- Names the parts in `wanted_parts`, as in "A2B2 (C2), chains A and B with A and B at -x,y,-z+1".
WITH subunits AS (
    SELECT entry_id, candidate_id, part_id, unnest(all_chains) AS chain, unnest(all_operators) AS operator,
        generate_subscripts(all_chains, 1) AS place
    FROM wanted_parts
),
placed AS (
    SELECT entry_id, candidate_id, part_id, (operator IS DISTINCT FROM 'x,y,z', min(place)) AS place,
        regexp_replace(array_to_string(list_sort(list(DISTINCT chain)), ', '), ', ([^,]*)$', ' and \1') AS named,
        CASE
            WHEN operator = 'x,y,z' THEN named
            WHEN operator IS NOT NULL THEN named || ' at ' || operator
            ELSE count(*) || if(count(*) = 1, ' copy of ', ' copies of ') || named
        END AS words
    FROM subunits
    GROUP BY entry_id, candidate_id, part_id, operator
),
listed AS (
    SELECT entry_id, candidate_id, part_id, list(words ORDER BY place) AS groups FROM placed GROUP BY ALL
)
SELECT wanted_parts.*,
    CASE
        WHEN len(all_chains) = 1 THEN 'chain ' || all_chains[1] || ' alone'
        ELSE formula || ', ' || CASE WHEN operators IS NULL THEN '' WHEN contains(groups[1], ' and ') THEN 'chains ' ELSE 'chain ' END
            || array_to_string(groups[:${LONGEST_LIST}], ' with ')
            || if(len(groups) > ${LONGEST_LIST}, ' and at ' || (len(groups) - ${LONGEST_LIST}) || ' more operators', '')
    END AS words
FROM wanted_parts JOIN listed USING (entry_id, candidate_id, part_id)
