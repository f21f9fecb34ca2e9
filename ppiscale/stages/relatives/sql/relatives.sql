WITH pairs AS (
    SELECT own.entry_id, other.entry_id AS relative_id, other.crystal_form, other.annotated_as,
        coalesce(own.crystal_form = other.crystal_form, false) AS same_crystal_form,
        bool_or(list_has_any(own.protein_ids, other.protein_ids)) AS same_protein
    FROM family_entries own
    JOIN family_entries other ON own.family_id = other.family_id AND own.entry_id <> other.entry_id
    GROUP BY ALL
),
shared AS (
    SELECT own.entry_id, other.entry_id AS relative_id,
        list_sort(list(DISTINCT own.type_id)) AS shared_type_ids,
        list_sort(list(DISTINCT own.type_id) FILTER (other.annotated)) AS annotated_type_ids
    FROM family_interfaces own
    JOIN family_interfaces other USING (cluster_id)
    GROUP BY ALL
)
SELECT pairs.*, title, space_group,
    coalesce(shared_type_ids, []) AS shared_type_ids, coalesce(annotated_type_ids, []) AS annotated_type_ids
FROM pairs
LEFT JOIN shared USING (entry_id, relative_id)
JOIN entries ON entries.entry_id = relative_id
