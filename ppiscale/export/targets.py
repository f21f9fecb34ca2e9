"""What can be exported, and its description in a store."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np

from ppiscale.errors import PpiscaleError
from ppiscale.mirror.layouts import STRUCTURE_NAME
from ppiscale.names import extended_id
from ppiscale.store.sqltext import literal
from ppiscale.store.views import Connection
from ppiscale.urls import absolute

IDENTITY = "[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]::DOUBLE[]"
POLYMERS = (
    "list_concat(chains, nucleic_chains), list_concat(transforms, nucleic_transforms), "
    "nucleic_chains IS NOT NULL"
)
SUBUNITS_SQL = {
    "interface": f"""SELECT entry_id, interface_id AS id, [chain1, chain2] AS chains,
        {IDENTITY} || transform AS transforms, true FROM interfaces""",
    "assembly": f"SELECT entry_id, assembly_id AS id, {POLYMERS} FROM assemblies",
    "candidate": f"SELECT entry_id, candidate_id AS id, {POLYMERS} FROM candidates",
    "predicted": f"""SELECT entry_id, rank AS id, {POLYMERS}
        FROM predicted_assemblies JOIN candidates USING (entry_id, candidate_id)""",
}
ID_COLUMNS = {
    "interface": "interface_id",
    "assembly": "assembly_id",
    "predicted": "rank",
    "candidate": "candidate_id",
}
TABLES_READ = (
    "entries",
    "interfaces",
    "interface_residues",
    "assemblies",
    "candidates",
    "predicted_assemblies",
)

ResidueId = tuple[int, str]  # author's number and insertion code


class Target(NamedTuple):
    entry_id: str
    kind: str  # a key of ID_COLUMNS
    id: str


@dataclass
class Recipe:
    """How to build a target from its entry's file."""

    target: Target
    source: str
    revised: date | None
    chains: list[str]
    transforms: np.ndarray  # (subunits, 3, 4)
    residues: tuple[list[ResidueId], list[ResidueId]] = field(default_factory=lambda: ([], []))  # by side
    lists_nucleic_acids: bool = True  # not in rows of the first release


def find_entry(connection: Connection, name: str) -> str | None:
    """The entry that has this id, or whose file has this path, name or stem."""
    entry_id, path, ending = extended_id(name), absolute(name), "/" + name.strip().lower()
    rows = connection.execute(
        f"SELECT entry_id, source FROM entries WHERE entry_id = {literal(entry_id)} "
        f"OR source = {literal(path)} OR contains(lower(source), {literal(ending)}) ORDER BY source"
    ).fetchall()

    def names(source: str) -> tuple[str, ...]:
        folder, _, file = source.lower().rpartition("/")
        stem = found[1] if (found := STRUCTURE_NAME.fullmatch(file)) else file
        return tuple(f"{folder}/{form}" for form in (file, file.removesuffix(".gz"), stem))

    exact = [row for row in rows if row[0] == entry_id or row[1] == path]
    matches = exact or [row for row in rows if any(form.endswith(ending) for form in names(row[1]))]
    if len(matches) > 1:
        listed = "; ".join(f"{key} ({source})" for key, source in matches[:5])
        raise PpiscaleError(f"{len(matches):,} entries are named {name!r}; give one's id or path: {listed}")
    return matches[0][0] if matches else None


def find_recipes(connection: Connection, kind: str, targets: Iterable[Target]) -> dict[Target, Recipe | str]:
    """For each of these targets of one kind, its recipe or why there is none."""
    targets = list(targets)
    listed = f"entry_id IN ({', '.join(map(literal, sorted({target.entry_id for target in targets})))})"
    entries = {
        entry_id: rest
        for entry_id, *rest in connection.execute(
            f"SELECT entry_id, source, revised, message FROM entries WHERE {listed}"
        ).fetchall()
    }
    stored: dict[str, dict[str, tuple[list[str], list[float], bool]]] = {entry_id: {} for entry_id in entries}
    for entry_id, key, chains, numbers, whole in connection.execute(
        f"FROM ({SUBUNITS_SQL[kind]}) WHERE {listed} ORDER BY id"
    ).fetchall():
        stored[entry_id][str(key)] = chains, numbers, whole

    found: dict[Target, Recipe | str] = {}
    for target in targets:
        if target.entry_id not in entries:
            found[target] = f"the store has no entry {target.entry_id!r}"
            continue
        source, revised, message = entries[target.entry_id]
        if target.id in (known := stored[target.entry_id]):
            chains, numbers, whole = known[target.id]
            transforms = np.reshape(numbers, (-1, 3, 4))
            found[target] = Recipe(target, source, revised, chains, transforms, lists_nucleic_acids=whole)
        else:
            others = message or f"it has {', '.join(list(known)[:30]) or 'none'}"
            found[target] = f"{target.entry_id} has no {kind} {target.id!r}: {others}"
    if kind == "interface":
        _add_residues(connection, found, listed)
    return found


def _add_residues(connection: Connection, found: dict[Target, Recipe | str], listed: str) -> None:
    numbers = ", ".join({target.id for target, recipe in found.items() if isinstance(recipe, Recipe)})
    for entry_id, interface_id, side, seq_num, icode in connection.execute(
        "SELECT entry_id, interface_id, side, seq_num, icode FROM interface_residues "
        f"WHERE {listed} AND interface_id IN ({numbers or 'NULL'}) ORDER BY ALL"
    ).fetchall():
        if isinstance(recipe := found.get(Target(entry_id, "interface", str(interface_id))), Recipe):
            recipe.residues[side - 1].append((seq_num, icode))
