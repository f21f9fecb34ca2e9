"""Labelled interfaces, measured by the same sweep that users run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import open_store
from ppiscale.errors import PpiscaleError
from ppiscale.models.labels import Labels, read_labels
from ppiscale.names import extended_id
from ppiscale.sweep.run import run
from ppiscale.verdicts.tables import PAPER_FEATURES

Arrays = dict[str, np.ndarray]

# The sets that a row can belong to.
DIMER, LATTICE_DIMER, LATTICE_CONTACT, COMPLEX, UNLABELLED = "dimer", "in lattice", "contact", "complex", ""
# Summed difference in composition and in ln(area). Other interfaces of the same crystal differ by over 0.4.
SAME_INTERFACE = 0.3


@dataclass(frozen=True)
class Inputs:
    labels: Path  # dimer, biological, family; optionally pdb_id and in_mirror
    data: Path  # holds dimers/, and mirror/ and bindml/ where labels refer to them
    work: Path  # the stores of the measured structures
    assemblies: Path | None = None
    states: Path | None = None
    complexes: Path | None = None
    sequences: Path | None = None

    @property
    def mirror_store(self) -> Path:
        return self.work / "mirror"


def load_interfaces(inputs: Inputs) -> Arrays:
    """Columns of `interface_features` and the paper's features, with `set`, `biological` and `family`.

    Holds the labelled dimers as files of their own, every interface of the mirror, and the complexes.
    """
    labels = read_labels(inputs.labels, ("dimer", "biological", "family"))
    biological, families = labels.booleans("biological"), np.array(labels.texts("family"), object)
    if biological.all() or not biological.any():
        raise PpiscaleError(f"{labels.path}: every dimer has the same label; both classes are needed")
    in_mirror = labels.booleans("in_mirror", default=False)
    files = _named_files(labels, "dimer", inputs.data / "dimers")
    measured = _measure([inputs.data / "dimers"], inputs.work / "dimers")
    largest = {Path(source): row for row, source in reversed(list(enumerate(measured["source"])))}
    for line, file in zip(labels.lines, files, strict=True):
        if file not in largest:
            raise PpiscaleError(f"{labels.path}, line {line}: {file} holds no protein-protein interface")
    dimers = select(measured, np.array([largest[file] for file in files]))
    parts = [_labelled(dimers, DIMER, biological, families, in_mirror)]
    if in_mirror.any() or inputs.assemblies or inputs.states:
        parts.append(_lattices(inputs, labels, parts[0]))
    if inputs.complexes:
        parts.append(_complexes(inputs, inputs.complexes))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def as_arrays(table: pa.Table) -> Arrays:
    return {name: table[name].to_numpy() for name in table.column_names}


def select(rows: Arrays, chosen: np.ndarray) -> Arrays:
    return {name: values[chosen] for name, values in rows.items()}


def entry_ids(labels: Labels, known: Sequence[str], rows: np.ndarray | None = None) -> list[str]:
    """The `pdb_id` column as entry ids, which must be `known` in all rows or in those marked."""
    ids, present = [extended_id(text) for text in labels.texts("pdb_id", default="")], set(known)
    for index, (line, entry_id) in enumerate(zip(labels.lines, ids, strict=True)):
        if entry_id not in present and (rows is None or rows[index]):
            stated = labels.texts("pdb_id", default="")[index]
            raise PpiscaleError(f"{labels.path}, line {line}: the mirror has no entry {stated!r}")
    return ids


def _measure(sources: list[Path], store: Path, sequences: Path | None = None) -> Arrays:
    run(*sources, store=store, sequences=sequences or "", quiet=True)
    with open_store(store) as connection:
        table = connection.sql(
            f"""SELECT interface_features.*, source, chain1, chain2, composition, {", ".join(PAPER_FEATURES)}
            FROM interface_features JOIN interfaces USING (entry_id, interface_id)
            JOIN entries USING (entry_id) ORDER BY entry_id, interface_id"""
        ).to_arrow_table()
    return as_arrays(table)


def _named_files(labels: Labels, column: str, folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise PpiscaleError(f"{folder}: no such folder of structures")
    files = {path.name.lower().partition(".")[0]: path.resolve() for path in sorted(folder.iterdir())}
    named = []
    for line, name in zip(labels.lines, labels.texts(column), strict=True):
        if (stem := Path(name).name.lower().partition(".")[0]) not in files:
            raise PpiscaleError(f"{labels.path}, line {line}: {folder} has no file for {name!r}")
        named.append(files[stem])
    return named


def _labelled(rows: Arrays, sets: object, biological: object, families: object, in_mirror: object) -> Arrays:
    n = len(rows["entry_id"])
    return rows | {
        "set": np.full(n, sets, object),
        "biological": np.full(n, biological, bool),
        "family": np.full(n, families, object),
        "in_mirror": np.full(n, in_mirror, bool),
    }


def _lattices(inputs: Inputs, labels: Labels, dimers: Arrays) -> Arrays:
    """Where an entry's dimer is biological, its other interfaces are taken to be crystal contacts."""
    measured = _measure([inputs.data / "mirror"], inputs.mirror_store, inputs.sequences)
    rows = _labelled(measured, UNLABELLED, False, "", True)
    entries = entry_ids(labels, rows["entry_id"].tolist(), dimers["in_mirror"])
    for dimer in np.flatnonzero(dimers["in_mirror"]):
        own = np.flatnonzero(rows["entry_id"] == entries[dimer])
        rows["family"][own] = dimers["family"][dimer]
        distance = np.abs(np.stack(list(rows["composition"][own])) - dimers["composition"][dimer]).sum(axis=1)
        distance += np.abs(np.log(rows["area"][own] / dimers["area"][dimer]))
        if distance.min() < SAME_INTERFACE:
            copies = own[rows["type_id"][own] == rows["type_id"][own[distance.argmin()]]]
            if dimers["biological"][dimer]:
                rows["set"][own[rows["set"][own] == UNLABELLED]] = LATTICE_CONTACT
            rows["set"][copies] = UNLABELLED
            rows["set"][own[distance.argmin()]] = LATTICE_DIMER
            rows["biological"][copies] = dimers["biological"][dimer]
    _complete_families(rows, inputs.mirror_store)
    return rows


def _complete_families(rows: Arrays, store: Path) -> None:
    """An entry without a labelled dimer joins a labelled homolog's family, or forms one with its own."""
    with open_store(store) as connection:
        groups = connection.sql(
            "SELECT list(entry_id ORDER BY 1) FROM family_entries GROUP BY family_id ORDER BY 1"
        )
        relatives = [entries for (entries,) in groups.fetchall()]
    family_of = dict(zip(rows["entry_id"], rows["family"], strict=True))
    for entries in relatives:
        known = [family_of[entry] for entry in entries if family_of.get(entry)]
        family_of |= {entry: (known or entries)[0] for entry in entries if not family_of.get(entry)}
    rows["family"] = np.array([family_of[entry] or entry for entry in rows["entry_id"]], object)


def _complexes(inputs: Inputs, path: Path) -> Arrays:
    """The largest interface between the labelled partners of each known complex."""
    labels = read_labels(path, ("structure_file", "chain", "partner_chains", "family"))
    folder = inputs.data / "bindml" / "structures"
    columns = (labels.texts("chain"), labels.texts("partner_chains", default=""), labels.texts("family"))
    family_of = {
        (file, frozenset((chain, partner))): f"complex {family}"
        for file, chain, partners, family in zip(
            _named_files(labels, "structure_file", folder), *columns, strict=True
        )
        for partner in partners
    }
    measured = _measure([folder], inputs.work / "complexes")
    largest: dict[str, tuple[int, str]] = {}
    for row, (source, *pair) in enumerate(
        zip(measured["source"], measured["chain1"], measured["chain2"], strict=True)
    ):
        if family := family_of.get((Path(source), frozenset(pair))):
            largest.setdefault(source, (row, family))
    chosen = np.array([row for row, _ in largest.values()], int)
    families = np.array([family for _, family in largest.values()], object)
    return _labelled(select(measured, chosen), COMPLEX, True, families, False)
