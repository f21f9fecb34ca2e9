-- An assembly is as strong as its weakest cut, and a cut as strong as its strongest interface type.
-- The including query defines `strengths`: entry_id, type_id, strength and settles_cut. A cut with a type
-- of unknown strength is passed over, unless another of its types settles it.
SELECT entry_id, assembly_id,
    arg_min(type_id, (strength, type_id)) FILTER (known) AS type_id,
    min(strength) FILTER (known) AS strength,
    bool_and(known) AS all_cuts_known
FROM (
    SELECT entry_id, assembly_id,
        arg_max(type_id, (strength, -type_id)) FILTER (strength IS NOT NULL) AS type_id,
        max(strength) AS strength,
        count(strength) = count(*) OR coalesce(bool_or(settles_cut), false) AS known
    FROM (
        SELECT entry_id, assembly_id, cut, unnest(cut) AS type_id
        FROM (SELECT entry_id, assembly_id, unnest(cuts) AS cut FROM assemblies)
    )
    LEFT JOIN strengths USING (entry_id, type_id)
    GROUP BY entry_id, assembly_id, cut
)
GROUP BY entry_id, assembly_id
