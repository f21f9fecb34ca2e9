-- Each interface type with its contacts. `vote` is 1 if an assembly has it, -1 if none does, 0 without any.
WITH sides AS (
    SELECT entry_id, chain, min(sequence_id) AS sequence_id FROM chains GROUP BY ALL
), claimed AS (
    SELECT entry_id, flatten(list(interface_ids)) AS ids FROM assemblies WHERE problem IS NULL GROUP BY 1
), types AS (
    SELECT entry_id, type_id, bool_or(in_lattice) AS in_lattice,
        coalesce(max(2 * list_contains(ids, interface_id)::INT - 1), 0) AS vote,
        min(one.sequence_id) FILTER (interface_id = type_id) AS sequence1,
        min(two.sequence_id) FILTER (interface_id = type_id) AS sequence2
    FROM interfaces
    LEFT JOIN claimed USING (entry_id)
    JOIN (SELECT entry_id, chain AS chain1, sequence_id FROM sides) one USING (entry_id, chain1)
    JOIN (SELECT entry_id, chain AS chain2, sequence_id FROM sides) two USING (entry_id, chain2)
    GROUP BY entry_id, type_id
)
SELECT types.*, positions1, positions2
FROM interface_contacts contacts JOIN types ON contacts.entry_id = types.entry_id AND interface_id = type_id
