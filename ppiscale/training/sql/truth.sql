-- What the labels say of each measured entry. Pairs cut from their crystals are entries named `pair <id>`.

-- The deposited assemblies that are right, by the best source that speaks of the entry.
CREATE TABLE true_assemblies AS
WITH other_forms_object AS (
    SELECT entry_id FROM interface_support
    WHERE if(annotated, n_related_forms >= 3 AND n_annotating_forms <= n_related_forms / 4
                        AND interface_id = (SELECT min(interface_id) FROM interface_support own
                                            WHERE own.entry_id = interface_support.entry_id AND own.annotated),
             n_annotating_forms >= greatest(n_related_forms / 3, 1))
),
claims AS (
    SELECT entry_id, assembly_id, 1 AS precedence, 'count' AS source
    FROM assemblies JOIN (FROM piqsi_labels UNION FROM states_labels) USING (entry_id, subunits)
    UNION ALL
    SELECT entry_id, assembly_id, 2, 'confirmed'
    FROM assemblies JOIN confirmed_labels USING (entry_id, subunits)
    WHERE list_contains(assembly_ids, assembly_id)
    UNION ALL
    SELECT entry_id, assembly_id, 3, 'labelled' FROM assemblies_labels WHERE NOT wrong
    UNION ALL
    SELECT entry_id, assembly_id, 4, 'complex'
    FROM assemblies JOIN complexes_labels USING (entry_id)
    WHERE list_has_any(chains, chains1) AND list_has_any(chains, chains2)
    UNION ALL
    -- Derived labels, for training only: the author, a program and the other crystal forms agree.
    SELECT entry_id, assembly_id, 5, 'derived'
    FROM assemblies
    WHERE entry_id NOT IN (FROM other_forms_object)
        AND entry_id NOT IN (
            SELECT entry_id FROM piqsi_labels UNION SELECT entry_id FROM states_labels
            UNION SELECT entry_id FROM assemblies_labels UNION SELECT entry_id FROM complexes_labels
            UNION SELECT entry_id FROM many_labels
        )
    QUALIFY bool_and(determined_by = 'author and software' AND NOT contested) OVER (PARTITION BY entry_id)
)
SELECT entry_id, assembly_id, source, subunits, chains, interface_ids, candidate_ids, cuts
FROM claims JOIN assemblies USING (entry_id, assembly_id)
WHERE problem IS NULL AND pieces = 1 AND entry_id IN (SELECT entry_id FROM entries WHERE space_group IS NOT NULL)
QUALIFY precedence = min(precedence) OVER (PARTITION BY entry_id);

-- Each labelled dimer, as a file of its own and where its lattice has it.
CREATE TABLE dimers AS
WITH matches AS (
    SELECT pair_id, whole.interface_id, whole.type_id,
        list_sum([abs(share - cut.composition[place]) FOR share, place IN whole.composition])
            + abs(ln(whole.area / cut.area)) AS distance
    FROM dimer_labels labels
    JOIN interfaces cut ON cut.entry_id = 'pair ' || pair_id AND cut.interface_id = 1
    JOIN interfaces whole ON whole.entry_id = labels.entry_id
    WHERE in_mirror
)
SELECT * FROM dimer_labels
-- Other interfaces of the same crystal differ by over 0.4.
LEFT JOIN (
    FROM matches WHERE distance < 0.3
    QUALIFY row_number() OVER (PARTITION BY pair_id ORDER BY distance, interface_id) = 1
) USING (pair_id);

-- MANY's areas come from another program, so its rank decides between those that are close.
CREATE TABLE many AS
SELECT entry_id, interface_id, type_id, biological
FROM many_labels labels JOIN interfaces USING (entry_id)
WHERE abs(ln(interfaces.area / labels.area)) < 0.2
QUALIFY row_number() OVER (
    PARTITION BY entry_id, eppic_interface
    ORDER BY abs(ln(interfaces.area / labels.area)) + 0.03 * abs(interface_id - eppic_interface), interface_id
) = 1;

CREATE TABLE type_labels AS
WITH known AS (
    SELECT entry_id, min(source) AS source, flatten(list(chains)) AS chains, flatten(list(interface_ids)) AS inside,
        flatten(list([list_min(cut) FOR cut IN cuts])) AS needed
    FROM true_assemblies GROUP BY entry_id
),
stated AS (
    SELECT entry_id, type_id, biological, 1 AS precedence, 'dimer in lattice' AS source
    FROM dimers WHERE type_id IS NOT NULL
    UNION ALL
    SELECT 'pair ' || pair_id, 1, biological, 1, if(in_mirror OR biological, 'dimer', 'picked contact') FROM dimers
    UNION ALL
    SELECT entry_id, min(type_id), true, 1, 'pair of a complex'
    FROM partner_labels JOIN interfaces ON entry_id = 'pair ' || pair_id
    WHERE (chain1 = chain AND list_contains(partners, chain2)) OR (chain2 = chain AND list_contains(partners, chain1))
    GROUP BY entry_id
    UNION ALL
    SELECT entry_id, type_id, biological, 2, 'many' FROM many
    UNION ALL
    -- A contact of a chain whose assembly is known is inside that assembly, or it is packing.
    SELECT entry_id, type_id, bool_or(list_contains(inside, interface_id)), 3, min(source)
    FROM interfaces JOIN known USING (entry_id)
    WHERE list_contains(chains, chain1) OR list_contains(chains, chain2)
    GROUP BY entry_id, type_id
    UNION ALL
    SELECT entry_id, interfaces.type_id, false, 4, 'labelled'
    FROM interfaces JOIN dimers USING (entry_id)
    WHERE biological AND dimers.type_id IS NOT NULL
)
-- An incidental contact lies inside an assembly that larger ones have built, and may bind nothing alone.
SELECT entry_id, type_id, biological, stated.source,
    biological AND coalesce(list_contains(inside, type_id) AND NOT list_contains(needed, type_id), false) AS incidental
FROM stated LEFT JOIN known USING (entry_id)
QUALIFY row_number() OVER (PARTITION BY entry_id, type_id ORDER BY precedence, biological DESC, stated.source) = 1;

-- The candidates that hold every true assembly of their entry.
CREATE TABLE true_candidates AS
SELECT entry_id, candidate_id, min(source) AS source
FROM (
    SELECT entry_id, source, unnest(candidate_ids) AS candidate_id, count(*) OVER (PARTITION BY entry_id) AS n_true
    FROM true_assemblies
)
GROUP BY entry_id, candidate_id HAVING count(*) = min(n_true);

-- Names that belong together, since each label file numbers its families in its own way.
CREATE TABLE kinship AS
WITH stated AS (
    SELECT entry_id AS name, 'family ' || family AS kin FROM families_labels WHERE family IS NOT NULL
    UNION SELECT 'pair ' || pair_id, 'dimers ' || family FROM dimers
    UNION SELECT entry_id, 'dimers ' || family FROM dimers SEMI JOIN entries USING (entry_id)
    UNION FROM pair_homologs
    UNION SELECT 'pair ' || pair_id, 'partners ' || family FROM partner_labels
    UNION SELECT pair_id, 'partners ' || family FROM partner_labels SEMI JOIN entries ON entry_id = pair_id
),
homologs AS (
    SELECT entry_id, min(family_id) AS family_id FROM family_entries GROUP BY entry_id
)
FROM stated
UNION ALL
-- An entry that no file places joins the homologs that the sweep found.
SELECT entry_id, 'homologs ' || family_id FROM homologs
WHERE family_id IN (SELECT family_id FROM homologs WHERE entry_id NOT IN (SELECT name FROM stated));
