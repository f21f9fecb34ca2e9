SELECT *, coalesce(suspicion >= threshold('flag'), false) AS flagged
FROM assembly_scores
