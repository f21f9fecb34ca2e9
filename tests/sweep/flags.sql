-- quick.py's stand-in for the verdicts.
SELECT entry_id, assembly_id, 'any' AS kind, 'any' AS reason, 0.5 AS suspicion
FROM assemblies JOIN entries USING (entry_id)
WHERE threshold('flag') < 1
