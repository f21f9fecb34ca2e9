-- The user's own alignment wins, unless it is broken and a search has found one.
SELECT * FROM given_alignments
WHERE problem IS NULL OR sequence_id NOT IN (SELECT sequence_id FROM found_alignments)
UNION ALL
SELECT * FROM found_alignments
WHERE sequence_id NOT IN (SELECT sequence_id FROM given_alignments WHERE problem IS NULL)
