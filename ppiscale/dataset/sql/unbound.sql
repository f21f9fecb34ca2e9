-- For each sequence in `sought`, the best chain of its protein in an entry that holds no other protein.
-- `monomer` is the best of those that also form no oligomer.
WITH proteins AS (
    -- Antibodies are alike enough to pass for one protein, so they go by their exact sequence.
    SELECT sequence_id,
        if(sequence_id IN (FROM antibodies), sequence_id, string_agg(protein_id, ' ' ORDER BY first_position)) AS protein
    FROM sequence_domains GROUP BY sequence_id
), alone AS (
    SELECT entry_id, min(protein) AS protein, min(chain) AS chain
    FROM chains LEFT JOIN proteins USING (sequence_id)
    GROUP BY entry_id HAVING count(DISTINCT protein) = 1 AND count(protein) = count(*)
), oligomers AS (
    SELECT entry_id FROM interface_calls JOIN interface_support USING (entry_id, interface_id)
    WHERE annotated OR biological IS NOT FALSE
), ranked AS (
    SELECT protein, entry_id, {entry_id: entry_id, chain: chain} AS found, (coalesce(resolution, 1e9), entry_id) AS rank
    FROM alone JOIN chosen_entries USING (entry_id)
)
SELECT sequence_id, arg_min(found, rank) AS apart, arg_min(found, rank) FILTER (entry_id NOT IN (FROM oligomers)) AS monomer
FROM sought JOIN proteins USING (sequence_id) JOIN ranked USING (protein)
GROUP BY sequence_id
