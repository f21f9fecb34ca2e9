"""States an assembly in the names that a file itself gives its chains.

The reader may divide and name chains otherwise than the file, so the two are matched by their atoms.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import gemmi
import numpy as np
from scipy.spatial import KDTree

from ppiscale.errors import PpiscaleError
from ppiscale.export.records.definition import Operator
from ppiscale.structure.model import Chain, Molecule, Structure

type Placements = dict[str, list[Operator]]
"""One assembly: the operators of each of its chains and other molecules, by the reader's label id."""

SAME_ATOM = 0.002  # Å
LEGACY_ATOM = re.compile(rb"(?:ATOM|HETATM)")
LABEL = re.compile(r"[^\s,]+")


class NamingError(PpiscaleError):
    """The ids that a file gives its chains do not tell them apart."""


def mmcif_atoms(text: bytes) -> tuple[list[str], list[str], np.ndarray]:
    """Each atom's label id, author id and position."""
    block = next(block for block in gemmi.cif.read_string(text) if block.find_values("_atom_site.Cartn_x"))
    labels, authors = (
        [gemmi.cif.as_string(value) for value in block.find_values(f"_atom_site.{kind}_asym_id")]
        for kind in ("label", "auth")
    )
    xyz = np.array(
        [list(map(gemmi.cif.as_number, block.find_values(f"_atom_site.Cartn_{a}"))) for a in "xyz"]
    )
    labels = labels or [""] * xyz.shape[1]
    return labels, authors or labels, xyz.T


def legacy_atoms(text: bytes) -> tuple[list[str], list[str], np.ndarray]:
    """The same, where the author's id is the only one."""
    lines = [line for line in text.splitlines() if LEGACY_ATOM.match(line)]
    names = [line[21:22].decode("latin-1").strip() for line in lines]
    xyz = [
        gemmi.cif.as_number(x[at : at + 8].decode("latin-1").strip()) for x in lines for at in (30, 38, 46)
    ]
    return names, names, np.reshape(xyz, (-1, 3))


def name_generators(
    structure: Structure, atoms: tuple[list[str], list[str], np.ndarray], assemblies: Sequence[Placements]
) -> list[list[tuple[list[str], list[Operator]]]]:
    """For each assembly, the file's names grouped by the operators that copy them."""
    molecules: list[Chain | Molecule] = [*structure.chains, *structure.others.molecules]
    places = [[frozenset(found.get(m.label_id, ())) for found in assemblies] for m in molecules]
    polymers = {m.id: index for index, m in enumerate(molecules) if isinstance(m, Chain) or m.is_nucleic}
    follows, named = {}, set()
    for name, (author, held, beside) in _contents(structure, molecules, len(polymers), *atoms).items():
        chains = [index for index in held if index < len(polymers)]
        if not LABEL.fullmatch(name):
            continue
        for other in chains[1:]:
            if places[other] != places[chains[0]]:
                ids = f"{molecules[chains[0]].id} and {molecules[other].id}"
                raise NamingError(f"chains {ids} need different operators, but share the id {name}")
        named.update(chains)
        # Waters, and ligands that bind nothing, go with their author's chain, or else with the nearest.
        placed = [index for index in held if any(places[index])]
        follows[name] = molecules[(chains or placed or [polymers.get(author, beside)])[0]].label_id
    if unnamed := [key for key, index in polymers.items() if index not in named and any(places[index])]:
        raise NamingError(f"chain {unnamed[0]!r} has no id of its own in the file")

    generators = []
    for found in assemblies:
        grouped: dict[frozenset[Operator], tuple[list[str], list[Operator]]] = {}
        for name, label in follows.items():
            if operators := list(dict.fromkeys(found.get(label, ()))):
                grouped.setdefault(frozenset(operators), ([], operators))[0].append(name)
        generators.append(list(grouped.values()))
    return generators


def _contents(
    structure: Structure,
    molecules: list[Chain | Molecule],
    n_polymers: int,
    names: list[str],
    authors: list[str],
    xyz: np.ndarray,
) -> dict[str, tuple[str, list[int], int]]:
    """For each name: its author id, the molecules that it holds, largest first, and the nearest polymer."""
    pieces = [(structure if isinstance(m, Chain) else structure.others).atoms.xyz[m.atoms] for m in molecules]
    owner = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    known, xyz = np.concatenate(pieces), np.nan_to_num(xyz)
    distance, atom = KDTree(xyz).query(known)
    held: dict[str, Counter[int]] = defaultdict(Counter)
    for row, molecule in zip(*(v[distance < SAME_ATOM].tolist() for v in (atom, owner)), strict=True):
        held[names[row]][molecule] += 1

    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name].append(row)
    tree = KDTree(known[owner < n_polymers])
    return {
        name: (
            authors[own[0]],
            # An atom on a symmetry axis can lie on one of another chain, which makes it no part of that.
            [m for m, atoms in held[name].most_common() if m >= n_polymers or atoms > len(pieces[m]) / 50],
            int(np.bincount(owner[tree.query(xyz[own[:500]])[1]]).argmax()),
        )
        for name, own in rows.items()
    }
