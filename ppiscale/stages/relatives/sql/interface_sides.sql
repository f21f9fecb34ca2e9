-- `vote` is 1 if an assembly has the interface, -1 if none does, and 0 without any.
WITH sides AS (
    SELECT entry_id, chain, min(sequence_id) AS sequence_id FROM chains GROUP BY ALL
), claimed AS (
    SELECT entry_id, flatten(list(interface_ids)) AS ids FROM assemblies WHERE problem IS NULL GROUP BY 1
)
SELECT entry_id, interface_id, type_id, in_lattice, sequence1, sequence2,
    coalesce(2 * list_contains(ids, interface_id)::INT - 1, 0) AS vote
FROM interfaces
LEFT JOIN claimed USING (entry_id)
JOIN (SELECT entry_id, chain AS chain1, sequence_id AS sequence1 FROM sides) USING (entry_id, chain1)
JOIN (SELECT entry_id, chain AS chain2, sequence_id AS sequence2 FROM sides) USING (entry_id, chain2)
