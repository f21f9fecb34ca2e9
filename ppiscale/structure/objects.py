"""Classified residues as gemmi's objects, for writing files. Nothing that is measured comes this way."""

from collections import defaultdict

import gemmi
import numpy as np

from ppiscale.structure.classify import Classified, Member, owning_chains
from ppiscale.structure.elements import NO_ATOM
from ppiscale.structure.records import Header
from ppiscale.structure.scanning import text_of

POLYMER_TYPES = {
    "protein": gemmi.PolymerType.PeptideL,
    "dna": gemmi.PolymerType.Dna,
    "rna": gemmi.PolymerType.Rna,
}


def as_gemmi(header: Header, models: list[Classified]) -> gemmi.Structure:
    """The header's structure with every atom of every model, alternative conformations and hydrogens too."""
    structure = header.stated.clone()
    del structure[:]
    members = [_members(header, model) for model in models]
    entity_of = _set_entities(structure, header, models[0], members[0])
    for number, (classified, own) in enumerate(zip(models, members, strict=True), 1):
        structure.add_model(_model(number, classified, own, entity_of))
    structure.assign_serial_numbers()
    structure.setup_cell_images()
    return structure


def _members(header: Header, classified: Classified) -> list[Member]:
    """The molecules, and then each chain's waters as one more."""
    table, members = classified.table, classified.polymers + classified.ligands
    taken = {member.label_id for member in members}
    labels = map(text_of, table.records.label[table.head[classified.waters]].tolist())
    chains = owning_chains(table, classified.waters, classified.polymers)
    groups = defaultdict(list)
    for residue, chain, label in zip(classified.waters.tolist(), chains, labels, strict=True):
        groups[
            chain, label if label in header.non_polymers - taken and not header.legacy else f"{chain}xw"
        ].append(residue)
    return members + [
        Member("water", chain, np.array(residues), np.zeros(len(residues), int), label)
        for (chain, label), residues in groups.items()
    ]


def _set_entities(
    structure: gemmi.Structure, header: Header, classified: Classified, members: list[Member]
) -> dict[str, str]:
    """Keep the file's entities if they cover every molecule, or else make new ones. Returns them by label."""
    stated = {label: entity.name for entity in structure.entities for label in entity.subchains}
    is_covered = all(
        member.label_id in stated and (member.label_id in header.polymers) >= bool(member.sequence)
        for member in members
    )
    if is_covered and not header.legacy:
        return stated
    table = classified.table
    alike = defaultdict(list)
    for member in members:
        names = table.records.residue_name[table.head[member.residues]].tobytes()
        alike[member.kind, member.sequence or (b"" if member.kind == "water" else names)].append(member)
    structure.entities.clear()
    for number, ((kind, _), copies) in enumerate(alike.items(), 1):
        entity = gemmi.Entity(str(number))
        entity.subchains = [member.label_id for member in copies]
        entity.entity_type = _entity_type(kind)
        if kind in POLYMER_TYPES:
            entity.polymer_type = POLYMER_TYPES[kind]
            entity.full_sequence = _full_sequence(classified, copies)
        structure.entities.append(entity)
    return {label: entity.name for entity in structure.entities for label in entity.subchains}


def _full_sequence(classified: Classified, copies: list[Member]) -> list[str]:
    declared, table = copies[0].declared, classified.table
    if declared and len(declared.sequence) == len(copies[0].sequence):
        return declared.sequence
    names = ["UNK" if copies[0].kind == "protein" else "N"] * len(copies[0].sequence)
    for member in reversed(copies):
        written = table.records.residue_name[table.head[member.residues]].tolist()
        for position, name in zip(member.positions.tolist(), written, strict=True):
            names[position - 1] = text_of(name)
    return names


def _entity_type(kind: str) -> gemmi.EntityType:
    if kind in POLYMER_TYPES:
        return gemmi.EntityType.Polymer
    return gemmi.EntityType.Water if kind == "water" else gemmi.EntityType.NonPolymer


def _model(
    number: int, classified: Classified, members: list[Member], entity_of: dict[str, str]
) -> gemmi.Model:
    table, records = classified.table, classified.table.records
    atoms, rows_of = _atoms(classified), _rows_by_residue(classified)
    chains: dict[str, gemmi.Chain] = {}
    for member in members:
        chain = chains.setdefault(member.id, gemmi.Chain(member.id))
        for index, position in zip(member.residues.tolist(), member.positions.tolist(), strict=True):
            for name, rows in rows_of[index].items():
                residue = gemmi.Residue()
                residue.name = "HOH" if member.kind == "water" and name != "DOD" else name
                residue.seqid = gemmi.SeqId(
                    int(table.number[index]), text_of(records.icode[rows[0]])[:1] or " "
                )
                residue.subchain, residue.entity_id = member.label_id, entity_of.get(member.label_id, "")
                residue.entity_type = _entity_type(member.kind)
                residue.het_flag = "A" if member.sequence and not records.hetero[rows[0]] else "H"
                if member.sequence:
                    residue.label_seq = position
                for row in rows:
                    residue.add_atom(atoms[row])
                chain.add_residue(residue)
    model = gemmi.Model(number)
    for chain in chains.values():
        model.add_chain(chain)
    return model


def _rows_by_residue(classified: Classified) -> list[dict[str, list[int]]]:
    """Each residue's records by residue name. One that was set aside joins the last residue of its number."""
    table, records = classified.table, classified.table.records
    owner = np.full(len(records), -1)
    owner[table.rows] = np.arange(len(table)).repeat(np.diff(table.first))
    places = list(zip(records.chain.tolist(), records.number.tolist(), records.icode.tolist(), strict=True))
    latest = {places[head]: index for index, head in reversed(list(enumerate(table.head.tolist())))}
    names = records.residue_name.view("S8").astype(str).tolist()
    rows_of: list[dict[str, list[int]]] = [defaultdict(list) for _ in range(len(table))]
    for row, (index, place) in enumerate(zip(owner.tolist(), places, strict=True)):
        if index >= 0:
            latest[place] = index
        if place in latest:
            rows_of[latest[place]][names[row]].append(row)
    return rows_of


def _atoms(classified: Classified) -> list[gemmi.Atom]:
    records, numbers = classified.table.records, classified.table.element
    elements = [gemmi.Element(number) for number in range(119)]
    columns = (
        records.name.view("S8").astype(str),
        records.altloc & 0xFF,
        np.where(numbers == NO_ATOM, 0, numbers),
        records.symbol == ord("D"),
        records.xyz,
        records.occupancy,
        records.b,
    )
    atoms = []
    for name, altloc, element, is_deuterium, xyz, occupancy, b in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        atom = gemmi.Atom()
        atom.name, atom.altloc, atom.occ, atom.b_iso = name, chr(altloc), occupancy, b
        atom.element = gemmi.Element("D") if is_deuterium else elements[element]
        atom.pos = gemmi.Position(*xyz)
        atoms.append(atom)
    for row in np.flatnonzero(records.tensor.any(axis=1)).tolist():
        atoms[row].aniso = gemmi.SMat33f(*records.tensor[row])
    return atoms
