"""The label files as tables that SQL can join with a store."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from ppiscale.errors import PpiscaleError
from ppiscale.mirror.layouts import archive_name, path_id
from ppiscale.models.labels import Labels, read_labels
from ppiscale.names import extended_id
from ppiscale.store.declare import BOOL, DOUBLE, TEXT, TEXTS
from ppiscale.urls import absolute

# Each file's required columns besides `pdb_id`, then its optional ones.
ENTRY_LABELS: dict[str, tuple[dict[str, pa.DataType], dict[str, pa.DataType]]] = {
    "families": ({}, {"family": TEXT}),
    "assemblies": ({"assembly_id": TEXT, "wrong": BOOL}, {}),
    "confirmed": ({"assembly_ids": TEXTS, "subunits": DOUBLE, "is_asymmetric_unit": BOOL}, {}),
    "states": ({"subunits": DOUBLE}, {"pisa_subunits": DOUBLE, "eppic_subunits": DOUBLE}),
    "piqsi": ({"subunits": DOUBLE}, {"pisa_subunits": DOUBLE, "eppic_subunits": DOUBLE}),
    "complexes": ({"chains1": TEXTS, "chains2": TEXTS}, {"kd_molar": DOUBLE}),
    "many": ({"eppic_interface": DOUBLE, "biological": BOOL, "area": DOUBLE}, {}),
}
# A sample of the archive is gathered from many places, so some of its entries may be absent.
MUST_BE_PRESENT = ("assemblies", "states")


def entry_labels(files: Mapping[str, Path], present: Collection[str]) -> dict[str, pa.Table]:
    """`<name>_labels` for each kind of file, empty where there is none. Absent entries are left out."""
    tables = {}
    for name, (required, optional) in ENTRY_LABELS.items():
        schema = pa.schema({"entry_id": TEXT} | required | optional)
        tables[f"{name}_labels"] = schema.empty_table()
        if name in files:
            labels = read_labels(files[name], ("pdb_id", *required))
            entries = [extended_id(text) for text in labels.texts("pdb_id")]
            found = [entry in present for entry in entries]
            if name in MUST_BE_PRESENT and not all(found):
                row = found.index(False)
                stated = labels.texts("pdb_id")[row]
                raise PpiscaleError(
                    f"{labels.path}, line {labels.lines[row]}: the mirror has no entry {stated!r}"
                )
            columns = [
                _column(labels, field.name, field.type, field.name in optional) for field in list(schema)[1:]
            ]
            tables[f"{name}_labels"] = pa.table([entries, *columns], schema=schema).filter(found)
    return tables


def dimer_labels(path: Path, folder: Path) -> pa.Table:
    labels = read_labels(path, ("dimer", "biological", "family"))
    biological = labels.booleans("biological")
    if biological.all() or not biological.any():
        raise PpiscaleError(f"{path}: every dimer has the same label; both classes are needed")
    return pa.table(
        {
            "pair_id": _file_ids(labels, "dimer", folder),
            "entry_id": [extended_id(text) for text in labels.texts("pdb_id", default="")],
            "biological": biological,
            "in_mirror": labels.booleans("in_mirror", default=False),
            "family": labels.texts("family"),
            "line": labels.lines,
        }
    )


def partner_labels(path: Path | None, folder: Path) -> pa.Table:
    """Chains of known complexes, in files of their own."""
    schema = pa.schema({"pair_id": TEXT, "chain": TEXT, "partners": TEXTS, "family": TEXT})
    if path is None:
        return schema.empty_table()
    labels = read_labels(path, ("structure_file", "chain", "partner_chains", "family"))
    partners = [[*text, *text.split()] for text in labels.texts("partner_chains", default="")]
    columns = [
        _file_ids(labels, "structure_file", folder),
        labels.texts("chain"),
        partners,
        labels.texts("family"),
    ]
    return pa.table(columns, schema=schema)


def _column(labels: Labels, name: str, kind: pa.DataType, optional: bool) -> pa.Array:
    if kind == BOOL:
        return pa.array(labels.booleans(name))
    if kind == DOUBLE:
        return pa.array(labels.numbers(name, np.nan if optional else None), from_pandas=True)
    texts = labels.texts(name, "" if optional else None)
    return pa.array([re.split(r"[\s,;]+", text) if kind == TEXTS else text or None for text in texts], kind)


def _file_ids(labels: Labels, column: str, folder: Path) -> list[str]:
    """The entry id that a sweep gives to each row's file."""
    if not folder.is_dir():
        raise PpiscaleError(f"{folder}: no such folder of structures")
    files = {path.name.lower().partition(".")[0]: path for path in sorted(folder.iterdir())}
    ids = []
    for line, name in zip(labels.lines, labels.texts(column), strict=True):
        if (path := files.get(Path(name).name.lower().partition(".")[0])) is None:
            raise PpiscaleError(f"{labels.path}, line {line}: {folder} has no file for {name!r}")
        known = archive_name(path.name)
        ids.append(known.entry_id if known else path_id(absolute(path)))
    return ids
