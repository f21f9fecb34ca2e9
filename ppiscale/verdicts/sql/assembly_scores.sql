WITH described AS (${interface_words.sql}),
weighed AS (
    SELECT *,
        list_filter(evidence, lambda experiment: experiment <> 'homology') AS experiments,
        ${abstention.sql} AS abstention,
        ${kind.sql} AS kind
    FROM assemblies
    JOIN assembly_evidence USING (entry_id, assembly_id)
    JOIN (SELECT entry_id, no_lattice_reason FROM entries) USING (entry_id)
    JOIN (
        SELECT entry_id, max(n_residues) AS longest_chain, list(chain) FILTER (lacks_side_chains) AS traces
        FROM chains GROUP BY ALL
    ) USING (entry_id)
)
SELECT weighed.*,
    ${suspicion.sql} AS suspicion,
    ${reason.sql} AS reason
FROM weighed
LEFT JOIN described weak ON weak.entry_id = weighed.entry_id AND weak.interface_id = weakest_interface_id
LEFT JOIN described omitted ON omitted.entry_id = weighed.entry_id AND omitted.interface_id = omitted_interface_id
