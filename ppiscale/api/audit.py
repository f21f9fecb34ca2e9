"""One structure's interfaces and verdicts, with no cluster, and with a store only for comparison."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

import pyarrow as pa

from ppiscale.api.results import Audit, Entry, Interface, Prediction, Relative, Support, Verdict
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE, TABLES, VIEWS
from ppiscale.mirror.layouts import archive_name, path_id
from ppiscale.mirror.read import read_file
from ppiscale.stages.geometry.measure import GeometryParameters, measure_entry
from ppiscale.store.sqltext import select_list
from ppiscale.urls import absolute


def audit(
    path: str | Path,
    thresholds: Mapping[str, float] | None = None,
    models_dir: str | Path | None = None,
    parameters: GeometryParameters | None = None,
    store: str | Path | None = None,
) -> Audit:
    """Measure and judge the structure at a path or URL. Raises PpiscaleError for a bad file.

    With a `store`, its entries count as evidence, and its last run's thresholds and models are the
    defaults. Nothing is written to it.
    """
    if store is None:
        return _judge(_measure(path, parameters), thresholds, models_dir)
    # Imported here, so that an audit without a store does not pay for them.
    from ppiscale.api.compare import compare
    from ppiscale.catalogue.connection import open_snapshot

    snapshot = open_snapshot(store)
    tables = _measure(path, parameters)
    with snapshot.models_folder(models_dir) as folder:
        chosen = {**snapshot.manifest.thresholds, **(thresholds or {})}
        return _judge(tables | compare(tables, snapshot), chosen, folder)


def _measure(path: str | Path, parameters: GeometryParameters | None) -> dict[str, pa.Table]:
    source = absolute(str(path))
    known = archive_name(source.rpartition("/")[2])
    entry_id = known.entry_id if known else path_id(source)
    rows = measure_entry(read_file(source), str(path), parameters or GeometryParameters())
    rows["entries"] = {**rows["entries"], "source": [source]}
    return {name: TABLES[name].to_arrow({entry_id: columns}) for name, columns in rows.items()}


def _judge(
    tables: dict[str, pa.Table], thresholds: Mapping[str, float] | None, models_dir: str | Path | None
) -> Audit:
    compared = "relatives" in tables
    # One view at a time, each kept as a table: planning them nested takes far longer than running them.
    needed = [*CATALOGUE.upstream("assembly_verdicts"), "assembly_verdicts"]
    connection = connect_in_memory(
        tables, thresholds, models_dir, [name for name in needed if name in TABLES]
    )
    for view in (VIEWS[name] for name in needed if name in VIEWS):
        select_sql = f"SELECT {select_list(view.columns)} FROM ({CATALOGUE.view_sql(view.name, models_dir)})"
        connection.execute(f"CREATE TABLE {view.name} AS {select_sql}")
        if view.cached:
            tables[view.name] = connection.table(view.name).to_arrow_table()

    def select[Row: (Entry, Interface, Verdict, Prediction, Support, Relative)](
        row: type[Row], rest: str
    ) -> list[Row]:
        columns = ", ".join(f'"{column.name}"' for column in fields(row))
        return [row(*values) for values in connection.sql(f"SELECT {columns} FROM {rest}").fetchall()]

    closest_first = "same_protein DESC, same_crystal_form, len(shared_type_ids) = 0, relative_id"
    return Audit(
        select(Entry, "entries")[0],
        select(Interface, "interfaces JOIN interface_scores USING (interface_id, type_id) ORDER BY 1"),
        select(Verdict, "assembly_verdicts ORDER BY length(assembly_id), assembly_id"),
        select(Prediction, "predicted_assemblies ORDER BY rank"),
        tables,
        select(Support, "interface_support ORDER BY interface_id") if compared else None,
        select(Relative, f"relatives ORDER BY {closest_first}") if compared else None,
    )
