"""One structure's interfaces and verdicts, with no cluster, and with a store only for comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from ppiscale.errors import PpiscaleError
from ppiscale.interfaces.measure import Partners
from ppiscale.pipeline.geometry_stage import read_file
from ppiscale.pipeline.layouts import archive_name, path_id
from ppiscale.pipeline.measure import GeometryParameters, measure_entry
from ppiscale.store.location import absolute
from ppiscale.store.sqltext import select_list
from ppiscale.store.tables import TABLES, VIEWS
from ppiscale.store.views import Connection, connect_in_memory, upstream, view_sql
from ppiscale.structure.read import read_structure

Row = TypeVar("Row", "Entry", "Interface", "Verdict", "Prediction", "Support", "Relative")


@dataclass(frozen=True)
class Entry:
    entry_id: str
    status: str
    message: str | None
    title: str | None
    method: str | None
    resolution: float | None
    space_group: str | None
    n_models: int
    no_lattice_reason: str | None
    no_b_reason: str | None
    search_cut_short: bool | None


@dataclass(frozen=True)
class Interface:
    interface_id: int
    type_id: int
    chain1: str
    chain2: str
    operator: str
    area: float
    n_beta_contacts: int
    sum_b: float | None
    avg_sum_b: float | None
    no_b: int | None
    avg_no_b: float | None
    avg_sum_b_no_b: float | None
    avg_area: float
    n_hydrogen_bonds: int
    n_salt_bridges: int
    n_disulfides: int
    solvation_energy: float
    twofold: bool
    p_biological: float | None


@dataclass(frozen=True)
class Verdict:
    assembly_id: str
    subunits: int
    stoichiometry: str | None
    suspicion: float | None
    flagged: bool
    kind: str | None
    reason: str
    suggested: str | None
    own_suspicion: float | None
    relatives_verdict: str | None
    relatives_reason: str | None


@dataclass(frozen=True)
class Prediction:
    rank: int
    subunits: int
    stoichiometry: str
    symmetry: str
    probability: float


@dataclass(frozen=True)
class Support:
    interface_id: int
    cluster_id: str | None
    n_crystal_forms: int | None
    n_related_forms: int | None
    n_annotating_forms: int | None
    no_support_reason: str | None


@dataclass(frozen=True)
class Relative:
    relative_id: str
    same_protein: bool
    same_crystal_form: bool
    crystal_form: str | None
    space_group: str | None
    annotated_as: str | None
    shared_type_ids: list[int]
    annotated_type_ids: list[int]
    title: str | None


@dataclass(frozen=True)
class Audit:
    """The main columns of one entry's tables. `connect` gives all of them.

    `support` and `relatives` are None unless the entry was compared with a store.
    """

    entry: Entry
    interfaces: list[Interface]
    assemblies: list[Verdict]
    predicted_assemblies: list[Prediction]
    tables: Mapping[str, pa.Table] = field(repr=False)
    support: list[Support] | None = None
    relatives: list[Relative] | None = None

    def connect(self, thresholds: Mapping[str, float] | None = None) -> Connection:
        """A DuckDB connection with the same tables and views as a store."""
        return connect_in_memory(self.tables, thresholds)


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
    from ppiscale.pipeline.support_compare import compare
    from ppiscale.store.snapshot import Snapshot

    snapshot = Snapshot.current(store)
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
    needed = [*upstream("assembly_verdicts"), "assembly_verdicts"]
    connection = connect_in_memory(
        tables, thresholds, models_dir, [name for name in needed if name in TABLES]
    )
    for view in (VIEWS[name] for name in needed if name in VIEWS):
        select_sql = f"SELECT {select_list(view.columns)} FROM ({view_sql(view.name, models_dir)})"
        connection.execute(f"CREATE TABLE {view.name} AS {select_sql}")
        if view.cached:
            tables[view.name] = connection.table(view.name).to_arrow_table()

    def select(row: type[Row], rest: str) -> list[Row]:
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


def measure_interface(
    path: str | Path,
    first: Sequence[str],
    second: Sequence[str],
    parameters: GeometryParameters | None = None,
) -> dict[str, Any] | None:
    """The features between two groups of chains as they lie in the file, or None if they do not touch.

    Each group is one partner, such as an antibody's `["H", "L"]`. Keys are columns of `interfaces`.
    """
    structure = read_structure(read_file(absolute(str(path))), str(path))
    chains = {chain.id: chain for chain in structure.chains}
    names = [*first, *second]
    if unknown := [name for name in names if name not in chains]:
        raise PpiscaleError(f"{path}: no protein chain {unknown[0]!r}; it has {', '.join(chains) or 'none'}")
    if not first or not second or len(set(names)) < len(names):
        raise PpiscaleError("each partner needs at least one chain, and no chain may be named twice")
    groups = [[chains[name] for name in sorted(group)] for group in (first, second)]
    partners = Partners(structure, groups, parameters or GeometryParameters())
    measured = partners.measure(np.array([0]), np.array([1]), np.eye(4)[None])
    if not len(measured.placement):
        return None
    row = TABLES["interfaces"].to_arrow({"": measured.features}).to_pylist()[0]
    return {name: value for name, value in row.items() if name in measured.features}
