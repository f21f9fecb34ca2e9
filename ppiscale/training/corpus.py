"""Labelled structures, measured by the same sweep that users run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ppiscale.catalogue.connection import connect_in_memory, open_store
from ppiscale.catalogue.declared import CATALOGUE, TABLES
from ppiscale.errors import PpiscaleError
from ppiscale.models.crossval import family_folds
from ppiscale.store.catalogue import read_sql
from ppiscale.store.views import Connection
from ppiscale.sweep.run import run
from ppiscale.training.homologs import pair_homologs
from ppiscale.training.inputs import Inputs
from ppiscale.training.label_tables import dimer_labels, entry_labels, partner_labels
from ppiscale.training.made_errors import MADE_SUFFIX, declare_asymmetric_units

type Arrays = dict[str, np.ndarray]

SQL = Path(__file__).parent / "sql"
PAIR_PREFIX = "pair "
JUDGED_FROM = [name for name in CATALOGUE.upstream("entry_verdicts") if name in TABLES]
LABELLED_FROM = ["interface_support", "family_entries"]


@dataclass(frozen=True)
class Corpus:
    """`connection` has the measured tables, the labels of sql/truth.sql, and each entry's family and fold."""

    connection: Connection

    def arrays(self, sql: str) -> Arrays:
        table = self.connection.sql(sql).to_arrow_table()
        return {name: table[name].to_numpy() for name in table.column_names}

    def count(self, relation: str) -> int:
        return int(self.arrays(f"SELECT count(*) AS n FROM {relation}")["n"][0])


def load_corpus(inputs: Inputs) -> Corpus:
    files = inputs.label_files()
    dimers = dimer_labels(files["dimers"], inputs.data / "dimers")
    partners = partner_labels(inputs.complexes, inputs.data / "bindml" / "structures")
    pair_folders = [inputs.data / "dimers", *[inputs.data / "bindml" / "structures"] * bool(len(partners))]
    parts = [_measure(pair_folders, inputs.work / "pairs", PAIR_PREFIX, relatives={"enabled": False})]
    present: set[str] = set()
    if folders := inputs.entry_folders():
        parts.append(_measure(folders, inputs.work / "entries", "", sequences=inputs.sequences or ""))
        present = set(parts[-1]["entries"]["entry_id"].to_pylist())
    labels = entry_labels(files, present)
    if len(confirmed := labels["confirmed_labels"]):
        parts.append(declare_asymmetric_units(parts[-1], set(confirmed["entry_id"].to_pylist())))
    return label(parts, labels | {"dimer_labels": dimers, "partner_labels": partners}, files)


def label(parts: list[dict[str, pa.Table]], labels: dict[str, pa.Table], files: dict[str, Path]) -> Corpus:
    tables = {
        name: pa.concat_tables([part[name].cast(TABLES[name].schema) for part in parts if name in part])
        for name in parts[0]
    }
    connection = connect_in_memory(tables, views=[])
    for name, rows in labels.items():
        connection.register(name, rows)
    connection.register("pair_homologs", pair_homologs(connection, PAIR_PREFIX))
    connection.execute(read_sql(SQL / "truth.sql"))
    corpus = Corpus(connection)
    _check_labels(corpus, files)
    connection.register("folds", _families_and_folds(corpus))
    return corpus


def select(rows: Arrays, chosen: np.ndarray) -> Arrays:
    return {name: values[chosen] for name, values in rows.items()}


def _measure(sources: list[Path], store: Path, prefix: str, **options: object) -> dict[str, pa.Table]:
    run(*sources, store=store, quiet=True, **{"sequences": ""} | options)  # type: ignore[arg-type]
    names = list(dict.fromkeys([*JUDGED_FROM, *LABELLED_FROM]))
    with open_store(store, views=names) as connection:
        return {
            name: connection.sql(
                f"SELECT * REPLACE ('{prefix}' || entry_id AS entry_id) FROM {name}"
            ).to_arrow_table()
            for name in names
        }


def _check_labels(corpus: Corpus, files: dict[str, Path]) -> None:
    faults = {
        "dimers": f"""SELECT 'line ' || line || ': its file holds no protein-protein interface' FROM dimers
            WHERE '{PAIR_PREFIX}' || pair_id NOT IN (SELECT entry_id FROM interfaces) ORDER BY line""",
        "assemblies": """SELECT entry_id || ' has no assembly ' || assembly_id
            FROM assemblies_labels ANTI JOIN assemblies USING (entry_id, assembly_id) ORDER BY 1""",
    }
    for name, sql in faults.items():
        if found := corpus.connection.sql(sql).fetchall():
            raise PpiscaleError(f"{files[name]}, {found[0][0]}")


def _families_and_folds(corpus: Corpus) -> pa.Table:
    """Entries share a family if any label file, directly or not, says that they do."""
    entries = corpus.arrays("SELECT entry_id FROM entries ORDER BY 1")["entry_id"]
    kinship = corpus.arrays("FROM kinship")
    originals = [entry.removesuffix(MADE_SUFFIX) for entry in entries]
    names, number = np.unique([*originals, *kinship["name"], *kinship["kin"]], return_inverse=True)
    one, other = number[len(entries) :].reshape(2, -1)
    links = coo_array((np.ones(len(one)), (one, other)), shape=(len(names),) * 2)
    family = connected_components(links, directed=False)[1][number[: len(entries)]]
    return pa.table({"entry_id": entries, "family": family, "fold": family_folds(family)})
