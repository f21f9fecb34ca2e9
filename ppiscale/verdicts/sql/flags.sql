SELECT assembly_verdicts.*, title
FROM assembly_verdicts
JOIN entries USING (entry_id)
WHERE flagged
ORDER BY suspicion DESC, entry_id, assembly_id
