SELECT entry_id, chain, sequence_id, first_position, last_position, family_id, protein_id
FROM chains LEFT JOIN sequence_domains USING (sequence_id)
