"""The relatives' tables against the labels. Those came from the same kind of evidence: not accuracy."""

from ppiscale.catalogue.connection import open_store

DIMERS = """
    WITH labelled AS (
        SELECT pdb_id(pdb_id) AS entry_id, dimer, family, area::DOUBLE AS area,
            biological = 'True' AS biological
        FROM read_csv($labels, all_varchar = true) WHERE in_mirror = 'True'
    ), matched AS (
        SELECT labelled.*, coalesce(n_crystal_forms >= 2, false) AS recurs
        FROM labelled JOIN interfaces USING (entry_id) JOIN interface_support USING (entry_id, interface_id)
        QUALIFY row_number() OVER (
            PARTITION BY dimer ORDER BY abs(interfaces.area - labelled.area), interface_id
        ) = 1
    ), kin AS (
        SELECT *, biological
            AND count(DISTINCT entry_id) FILTER (biological) OVER (PARTITION BY family) > 1 AS has_kin
        FROM matched
    )
    SELECT count_if(recurs) AS recurring, count_if(recurs AND biological) AS recurring_biological,
        count_if(has_kin) AS with_relative, count_if(has_kin AND recurs) AS with_relative_recurring
    FROM kin"""

FLAGS = """
    WITH changed AS (
        SELECT flagged, wrong = 'True' AS wrong
        FROM assembly_verdicts verdict JOIN read_csv($labels, all_varchar = true) label
            ON entry_id = pdb_id(label.pdb_id) AND verdict.assembly_id = label.assembly_id
        WHERE flagged <> (own_suspicion >= threshold('flag'))
    )
    SELECT count(*) FILTER (flagged AND wrong) AS right_added,
        count(*) FILTER (flagged AND NOT wrong) AS false_added,
        count(*) FILTER (NOT flagged AND wrong) AS right_removed,
        count(*) FILTER (NOT flagged AND NOT wrong) AS false_removed
    FROM changed"""


def figures(store, labels):
    found = {}
    with open_store(store) as connection:
        for sql, name in (DIMERS, "dimers.csv"), (FLAGS, "assemblies.csv"):
            found |= (
                connection.sql(sql, params={"labels": str(labels / name)}).to_arrow_table().to_pylist()[0]
            )
    return {name: int(count) for name, count in found.items()}
