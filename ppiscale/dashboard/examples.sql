-- Flags by kind
SELECT kind, count(*) AS flags, round(avg(suspicion), 2) AS mean_suspicion
FROM flags
GROUP BY kind
ORDER BY flags DESC

-- One entry's interfaces
SELECT interface_id, chain1, chain2, operator, area, avg_sum_b, p_biological
FROM interfaces JOIN interface_calls USING (entry_id, interface_id)
WHERE entry_id = pdb_id('3HSY')
ORDER BY interface_id

-- Flags on assemblies with experimental support
SELECT entry_id, assembly_id, evidence, suspicion, reason
FROM flags JOIN assemblies USING (entry_id, assembly_id)
WHERE len(evidence) > 0
ORDER BY suspicion DESC

-- Why assemblies were not judged
SELECT reason, count(*) AS assemblies
FROM assembly_verdicts
WHERE suspicion IS NULL
GROUP BY reason
ORDER BY assemblies DESC

-- The latest decisions
SELECT entry_id, assembly_id, status, reviewer, decided, note
FROM reviews
ORDER BY decided DESC
