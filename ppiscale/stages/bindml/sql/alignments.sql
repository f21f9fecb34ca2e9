-- The user's own alignment wins, unless it is broken and a search has found one.
SELECT * REPLACE (coalesce(stale, false) AS stale), NULL::TEXT AS program FROM given_alignments
WHERE problem IS NULL OR sequence_id NOT IN (SELECT sequence_id FROM found_alignments)
UNION ALL
-- The first row's name holds the program. Release 0.1 had only one, and left it out.
SELECT
    *,
    false,
    coalesce(nullif(regexp_extract(fasta, '^>query (.*)', 1), ''), if(problem IS NULL, 'MMseqs2', NULL))
FROM found_alignments
WHERE sequence_id NOT IN (SELECT sequence_id FROM given_alignments WHERE problem IS NULL)
