-- A type that is alone in its file looks like one whose neighbours are all weak.
WITH copies AS (
    -- Decimals add up exactly, so the order of the rows leaves no trace.
    SELECT entry_id, type_id, avg(log_odds::DECIMAL(18, 9)) AS pair_log_odds,
        ln(max(avidity)) AS log_avidity, max(builds_on) AS builds_on,
        bool_or(closes)::INT AS builds_finite_parts, bool_or("symmetric")::INT AS rotational,
        bool_or(homomeric)::INT AS same_protein, bool_or(joins_proteins)::INT AS joins_proteins,
        bool_or(n_disulfides > 0 AND closes)::INT AS covalent,
        bool_and(alternatives OR ${clashes.sql}) AS impossible,
        -- Membrane proteins are too rare among the labels for a model to learn this.
        coalesce(bool_and(in_membrane AND (membrane_angle > ${MEMBRANE_ANGLE} OR membrane_shift > ${MEMBRANE_SHIFT})), false)
            AS defies_membrane,
        least(coalesce(max(n_bridging_metals), 0), 1) AS bridging_metal,
        sqrt(coalesce(max(ligand_area), 0)) AS root_ligand_area,
        ln(count(*)) AS log_copies, bool_or(chain1 = chain2)::INT AS with_own_copy,
        (min(shorter_chain) < ${SHORTEST_PROTEIN})::INT AS with_peptide,
        list_distinct(list(chain1) || list(chain2)) AS chains
    FROM pair_scores JOIN interfaces USING (entry_id, interface_id, type_id)
    LEFT JOIN (
        SELECT entry_id, interface_id, count(*) FILTER (kind = 'metal') AS n_bridging_metals,
            sum(least(area1, area2)::INT) FILTER (kind = 'ligand') AS ligand_area
        FROM ligand_bridges GROUP BY ALL
    ) USING (entry_id, interface_id)
    GROUP BY ALL
),
proteins AS (
    SELECT entry_id, type_id, list_sort(list(entity)) AS entities,
        sum(n_with_it) / sum(n_chains) AS share_of_chains
    FROM (
        SELECT entry_id, type_id, entity, count(*) AS n_with_it, min(n_chains) AS n_chains
        FROM (SELECT entry_id, type_id, unnest(chains) AS chain FROM copies)
        JOIN (SELECT entry_id, chain, entity, count(*) OVER (PARTITION BY entry_id, entity) AS n_chains FROM chains)
            USING (entry_id, chain)
        GROUP BY ALL
    )
    GROUP BY ALL
),
hosts AS (
    SELECT entry_id, type_id, min(subunits) AS smallest_host
    FROM (SELECT entry_id, subunits, unnest(type_ids) AS type_id FROM candidates)
    GROUP BY ALL
),
ranked AS (
    SELECT *,
        greatest(max(pair_log_odds) FILTER (builds_finite_parts = 1) OVER (
            PARTITION BY entry_id, entities ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW
        ), -1) AS rival_log_odds
    FROM copies LEFT JOIN proteins USING (entry_id, type_id) LEFT JOIN hosts USING (entry_id, type_id)
)
SELECT own.*,
    own.joins_proteins * own.pair_log_odds AS link_log_odds,
    coalesce(own.smallest_host > 2, false)::INT * own.rotational AS in_larger_host,
    (own.smallest_host IS NULL)::INT AS in_no_candidate,
    base.pair_log_odds AS base_log_odds,
    -- Interfaces that bind at once help each other, as far as what they build on is real.
    own.log_avidity * coalesce(1 / (1 + exp(-base.pair_log_odds)), 1) AS avidity_gain
FROM ranked own
LEFT JOIN copies base ON base.entry_id = own.entry_id AND base.type_id = own.builds_on
