"""One structure's interfaces and verdicts, with no cluster, and with a store only for comparison."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow as pa

from ppiscale.api import results
from ppiscale.api.results import Audit
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE, TABLES, VIEWS
from ppiscale.errors import as_text
from ppiscale.mirror.layouts import archive_name, path_id
from ppiscale.mirror.read import read_file
from ppiscale.stages.geometry.measure import GeometryParameters, measure_entry
from ppiscale.store.sqltext import identifier, select_list
from ppiscale.store.views import Connection
from ppiscale.urls import absolute

VERDICTS = ("assembly_verdicts", "entry_verdicts")
LISTED = ("nucleic_interfaces", "ligand_bridges", "candidate_parts")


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
    source, parameters = absolute(str(path)), parameters or GeometryParameters()
    if store is None:
        tables = _measure(data := read_file(source), source, str(path), parameters)
        connection = _judge(tables, thresholds, models_dir)
    else:
        # Imported here, so that an audit without a store does not pay for them.
        from ppiscale.api.compare import compare
        from ppiscale.catalogue.connection import open_snapshot

        snapshot = open_snapshot(store)
        tables = _measure(data := read_file(source), source, str(path), parameters)
        tables |= compare(tables, snapshot)
        with snapshot.models_folder(models_dir) as folder:
            connection = _judge(tables, {**snapshot.usable_thresholds(folder), **(thresholds or {})}, folder)
    with connection:
        rows = _typed_rows(connection, compared="relatives" in tables)
    return Audit(**rows, tables=tables, source=source, data=data, parameters=parameters)


def _measure(data: bytes, source: str, name: str, parameters: GeometryParameters) -> dict[str, pa.Table]:
    known = archive_name(source.rpartition("/")[2])
    entry_id = known.entry_id if known else path_id(source)
    rows = measure_entry(data, name, parameters)
    rows["entries"] = {**rows["entries"], "source": [as_text(source)]}
    return {table: TABLES[table].to_arrow({entry_id: columns}) for table, columns in rows.items()}


def _judge(
    tables: dict[str, pa.Table], thresholds: Mapping[str, float] | None, models_dir: str | Path | None
) -> Connection:
    """A connection with the verdicts. Those that depend on no threshold are also added to `tables`."""
    needed = dict.fromkeys(name for view in VERDICTS for name in (*CATALOGUE.upstream(view), view))
    stored = [name for name in needed if name in TABLES]
    connection = connect_in_memory(tables, thresholds, models_dir, [*stored, *LISTED])
    connection.execute("SET threads = 1")  # one entry's rows are too few to share out
    # One view at a time, each kept as a table: planning them nested takes far longer than running them.
    for view in (VIEWS[name] for name in needed if name in VIEWS):
        select_sql = f"SELECT {select_list(view.columns)} FROM ({CATALOGUE.view_sql(view.name, models_dir)})"
        connection.execute(f"CREATE TABLE {view.name} AS {select_sql}")
        if view.cached:
            tables[view.name] = connection.table(view.name).to_arrow_table()
    return connection


def _typed_rows(connection: Connection, compared: bool) -> dict[str, Any]:
    def select(row: Any, rest: str) -> list[Any]:
        names = [column.name for column in fields(row)]
        found = connection.execute(f"SELECT {', '.join(map(identifier, names))} FROM {rest}").fetchall()
        return [row(**dict(zip(names, values, strict=True))) for values in found]

    contents = ", ".join(column.name for column in fields(results.Contents))
    closest_first = "same_protein DESC, same_crystal_form, len(shared_type_ids) = 0, relative_id"
    (entry,) = select(results.Entry, "entries")
    rows = {
        "entry": entry,
        "verdict": select(results.EntryVerdict, "entry_verdicts")[0] if entry.status == "ok" else None,
        "interfaces": select(
            results.Interface, "interfaces JOIN interface_scores USING (interface_id, type_id) ORDER BY 1"
        ),
        "nucleic_interfaces": select(results.NucleicInterface, "nucleic_interfaces ORDER BY 1"),
        "ligand_bridges": select(results.LigandBridge, "ligand_bridges ORDER BY ALL"),
        "assemblies": select(
            results.Verdict,
            f"assembly_verdicts JOIN (SELECT assembly_id, symmetry, {contents} FROM assemblies) "
            "USING (assembly_id) ORDER BY length(assembly_id), assembly_id",
        ),
        "predicted_assemblies": select(
            results.Prediction,
            f"predicted_assemblies JOIN (SELECT candidate_id, {contents} FROM candidates) "
            "USING (candidate_id) ORDER BY rank",
        ),
        "parts": select(results.Part, "candidate_parts ORDER BY candidate_id, part_id"),
    }
    if compared:
        rows["support"] = select(results.Support, "interface_support ORDER BY interface_id")
        rows["relatives"] = select(results.Relative, f"relatives ORDER BY {closest_first}")
    return rows
