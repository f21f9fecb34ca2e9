"""Residues to named molecules: polymers with their sequences, ligands, metals and waters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from string import ascii_letters

import numpy as np

from ppiscale.structure.components import BASES, WATER, base_letter, residue_letter
from ppiscale.structure.model import AMINO_ACIDS
from ppiscale.structure.other_chemistry import IS_METAL
from ppiscale.structure.polymers import Polymer, find_polymers
from ppiscale.structure.records import Declared, Header
from ppiscale.structure.residues import ResidueTable
from ppiscale.structure.scanning import integers, text_of
from ppiscale.structure.sequences import MIN_SHARED, merge_copies, place_in

_LETTERS = np.frombuffer(f"{AMINO_ACIDS}X".encode(), np.uint8)
_BASE_LETTERS = np.frombuffer(BASES.encode(), np.uint8)


@dataclass(slots=True)
class Member:
    """One molecule of a model."""

    kind: str  # protein, dna, rna, ligand or metal
    id: str
    residues: np.ndarray  # into the residue table
    positions: np.ndarray
    label_id: str = ""
    stated_name: str = ""  # by which the header's assemblies mean it; empty for a copy that they cannot mean
    sequence: str = ""
    declared: Declared | None = None


@dataclass(frozen=True)
class Classified:
    table: ResidueTable
    polymers: list[Member]  # in the file's order
    ligands: list[Member]  # with the metals
    waters: np.ndarray  # into the residue table


def classify(table: ResidueTable, header: Header) -> Classified:
    found = find_polymers(table, header)
    polymers = [
        Member(polymer.kind, chain_id, polymer.residues, np.empty(0, np.int32), declared=polymer.declared)
        for polymer, chain_id in zip(found, _chain_ids(table, found), strict=True)
    ]
    _set_sequences(table, header, polymers, [polymer.linked for polymer in found])
    is_ligand = table.family != WATER
    for polymer in found:
        is_ligand[polymer.residues] = False
    ligands = _ligands(table, header, np.flatnonzero(is_ligand), polymers)
    _label(table, header, polymers, ligands)
    return Classified(table, polymers, ligands, np.flatnonzero(table.family == WATER))


def _chain_ids(table: ResidueTable, polymers: list[Polymer]) -> list[str]:
    """Later polymers of one id are A-2, A-3 and so on, as the wwPDB names them. Blank ids become letters."""
    heads = table.head[[polymer.residues[0] for polymer in polymers]]
    written = list(map(text_of, table.records.chain[heads].tolist()))
    reserved, used, ids = set(written), set(), []
    fresh: dict[str, Iterator[str]] = {"": chain(ascii_letters[26:], ascii_letters[:26], map(str, count(1)))}
    for name in written:
        if not name or name in used:
            options = fresh.setdefault(name, map(f"{name}-{{}}".format, count(2)))
            ids.append(next(option for option in options if option not in reserved))
        else:
            ids.append(name)
        used.add(name)
        reserved.add(ids[-1])
    return ids


def _set_sequences(
    table: ResidueTable, header: Header, polymers: list[Member], links: list[np.ndarray]
) -> None:
    """A full sequence is the header's for the polymer or for a copy, or else the union of its copies."""
    spelled: dict[int, str] = {}
    unplaced: dict[str, list[tuple[Member, str, np.ndarray]]] = defaultdict(list)
    placed: dict[str, Member] = {}
    for polymer, linked in zip(polymers, links, strict=True):
        is_protein, residues, declared = polymer.kind == "protein", polymer.residues, polymer.declared
        letters = _LETTERS[table.code[residues]] if is_protein else _BASE_LETTERS[table.base[residues]]
        modelled, positions = letters.tobytes().decode(), None
        if declared and declared.sequence:
            if id(declared) not in spelled:
                spelled[id(declared)] = "".join(
                    map(residue_letter if is_protein else base_letter, declared.sequence)
                )
            sequence = spelled[id(declared)]
            if not header.legacy:
                positions = _stated_positions(table, residues, len(sequence))
            if positions is None:
                positions = place_in(sequence, modelled, table.number[residues], linked)
        if positions is not None:
            polymer.sequence, polymer.positions = sequence, positions
            placed.setdefault(sequence, polymer)
        else:
            unplaced[polymer.kind].append((polymer, modelled, linked))
            if table.records.section[table.head[residues[0]]] != table.records.section[0]:
                polymer.declared = None  # another file's chain of the same id
    for alike in unplaced.values():
        rest = [item for item in alike if not _copy_sequence(table, *item, placed.values())]
        unions = merge_copies([modelled for _, modelled, _ in rest])
        for (polymer, modelled, linked), (union, aligned) in zip(rest, unions, strict=True):
            by_bonds = place_in(union, modelled, table.number[polymer.residues], linked, min_identity=1)
            polymer.sequence, polymer.positions = union, aligned if by_bonds is None else by_bonds


def _copy_sequence(
    table: ResidueTable, polymer: Member, modelled: str, linked: np.ndarray, placed: Iterable[Member]
) -> bool:
    """Whether it is a copy of a declared polymer, as when a symmetry mate was saved under a new id."""
    for other in placed:
        if other.kind == polymer.kind and len(modelled) >= MIN_SHARED * len(other.residues):
            positions = place_in(
                other.sequence, modelled, table.number[polymer.residues], linked, min_identity=1
            )
            if positions is not None:
                polymer.sequence, polymer.positions = other.sequence, positions
                polymer.declared = other.declared
                return True
    return False


def _stated_positions(table: ResidueTable, residues: np.ndarray, length: int) -> np.ndarray | None:
    positions, _ = integers(table.records.label_seq[table.head[residues]])
    return positions if positions.min() >= 1 and positions.max() <= length else None


def _ligands(
    table: ResidueTable, header: Header, residues: np.ndarray, polymers: list[Member]
) -> list[Member]:
    """One for each residue, but for the residues of one declared molecule, such as a glycan."""
    records, heads = table.records, table.head[residues]
    is_metal = IS_METAL[table.element[heads]] & (table.first[residues + 1] - table.first[residues] == 1)
    groups: list[list[int]] = []
    labels = records.label[heads].tolist()
    for index, label in enumerate(labels):
        continues = index and label == labels[index - 1] and not header.legacy and not is_metal[index]
        if continues and (text_of(label) in header.non_polymers or text_of(label) in header.polymers):
            groups[-1].append(index)
        else:
            groups.append([index])
    ids = owning_chains(table, residues, polymers)
    positions = np.arange(1, len(residues) + 1, dtype=np.int32)
    return [
        Member(
            "metal" if is_metal[group[0]] and len(group) == 1 else "ligand",
            ids[group[0]],
            residues[group[0] : group[-1] + 1],
            positions[: len(group)],
        )
        for group in groups
    ]


def owning_chains(table: ResidueTable, residues: np.ndarray, polymers: list[Member]) -> list[str]:
    """The chain id of ligands or waters: of the polymers with their written id, the last before them."""
    chains = table.records.chain
    sharing: dict[int, list[Member]] = {}
    for polymer in polymers:
        sharing.setdefault(chains[table.head[polymer.residues[0]]], []).append(polymer)
    ids = []
    for residue, written in zip(residues.tolist(), chains[table.head[residues]].tolist(), strict=True):
        options = sharing.get(written, [])
        if len(options) > 1:
            options = [polymer for polymer in options if polymer.residues[0] < residue][-1:] or options
        ids.append(options[0].id if options else text_of(written))
    return ids


def _label(table: ResidueTable, header: Header, polymers: list[Member], ligands: list[Member]) -> None:
    """Keep each label that is one molecule's alone, and make the others as gemmi does: Axp, Ax1, Ax2."""
    members, records = polymers + ligands, table.records
    heads = table.head[[member.residues[0] for member in members]]
    chains = map(text_of, records.chain[heads].tolist())
    labels = [""] * len(members) if header.legacy else list(map(text_of, records.label[heads].tolist()))
    in_first_section = (records.section[heads] == records.section[0]).tolist()
    taken, numbers = {""}, Counter[str]()
    for index, (member, written, label) in enumerate(zip(members, chains, labels, strict=True)):
        if header.legacy:
            member.stated_name = written if member.id == written or not written else ""
        elif in_first_section[index]:
            member.stated_name = label
        fresh = label if label not in taken or index >= len(polymers) else f"{member.id}xp"
        while fresh in taken:
            numbers[member.id] += 1
            fresh = f"{member.id}x{numbers[member.id]}"
        member.label_id = fresh
        taken.add(fresh)
