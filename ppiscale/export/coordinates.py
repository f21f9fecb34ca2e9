"""Builds an interface or an assembly from its entry's file, and writes it as mmCIF."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import gemmi
import numpy as np

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.targets import Recipe
from ppiscale.structure.model import Structure
from ppiscale.structure.read import read_whole
from ppiscale.urls import filesystem

MAX_ATOMS = 20_000_000  # 2 GB of mmCIF
TRACE_ATOMS = "CA,P"


class SourceError(PpiscaleError):
    """An entry's file is no longer where, or what, it was when it was measured."""


class Source(NamedTuple):
    structure: Structure
    atoms: gemmi.Structure  # the first model in one conformation, without waters


@dataclass
class Copy:
    """A polymer chain with its ligands, or ligands alone, moved."""

    chain: str
    subchains: list[str]
    transform: np.ndarray  # (3, 4)


def read_source(recipe: Recipe) -> Source:
    try:
        fs, path = filesystem(recipe.source)
        data = fs.cat_file(path)
    except Exception as error:  # each filesystem has its own exceptions
        raise SourceError(
            f"cannot read {recipe.source}: {one_line(error)}. If the mirror has moved, point "
            "`ppiscale run` at its new place"
        ) from error
    structure, atoms = read_whole(data, recipe.source)
    if structure.metadata.revised != recipe.revised:
        raise SourceError(f"{recipe.source} has been revised since it was measured: repeat `ppiscale run`")
    del atoms[1:]
    atoms.remove_waters()
    atoms.remove_alternative_conformations()
    return Source(structure, atoms)


def chain_names(chains: list[str]) -> list[str]:
    """A, B, A2, B2: letters and digits only, so that every viewer's selection language takes them."""
    plain = [re.sub(r"[^A-Za-z0-9]", "", chain) or "X" for chain in chains]
    reserved, names = set(plain), []
    numbers = {name: count(1) for name in plain}
    for name in plain:
        fresh = name
        if next(numbers[name]) > 1:
            fresh = f"{name}2"
            while fresh in reserved:
                fresh = f"{name}{next(numbers[name])}"
        reserved.add(fresh)
        names.append(fresh)
    return names


def build_mmcif(
    source: Source, recipe: Recipe, trace_above: int | None = None, limit: int = MAX_ATOMS
) -> str:
    """Every copy written out, with its ligands. Past `trace_above` atoms, only a backbone trace."""
    find_copies = _deposited_copies if recipe.target.kind == "assembly" else _listed_copies
    copies = find_copies(source.structure, recipe)
    if not copies:
        raise PpiscaleError(f"{' '.join(recipe.target)} cannot be built from {recipe.source}")
    spans = defaultdict(list)
    for span in source.atoms[0].subchains():
        spans[span.subchain_id()].append(span)
    pieces = {tuple(copy.subchains) for copy in copies}
    templates = {key: _as_one_chain([span for label in key for span in spans[label]]) for key in pieces}
    chains = [templates[tuple(copy.subchains)] for copy in copies]
    if trace_above is not None and _atoms(chains) > trace_above:
        for template in templates.values():
            gemmi.Selection(f"//*/*/{TRACE_ATOMS}").remove_not_selected(template)
    if (atoms := _atoms(chains)) > limit:
        raise PpiscaleError(f"{' '.join(recipe.target)} has {atoms:,} atoms, over the limit of {limit:,}")

    built = gemmi.Structure()
    built.name = file_stem(recipe)
    model = built.add_model(gemmi.Model(1))
    names = chain_names([copy.chain for copy in copies])
    entity_of = {label: entity.name for entity in source.atoms.entities for label in entity.subchains}
    labels = defaultdict(list)
    for name, copy, template in zip(names, copies, chains, strict=True):
        moved = template.clone()
        moved.transform_pos_and_adp(
            gemmi.Transform(gemmi.Mat33(copy.transform[:, :3].tolist()), gemmi.Vec3(*copy.transform[:, 3]))
        )
        moved[0].name = name
        for place, span in enumerate(moved[0].subchains()):
            label = f"{name}_{place}" if place else name
            labels[entity_of.get(span.subchain_id())].append(label)
            for residue in span:
                residue.subchain = label
        model.add_chain(moved[0])
    for entity in source.atoms.entities:
        if entity.name in labels:
            built.entities.append(entity)
            built.entities[-1].subchains = labels[entity.name]
    return _to_text(built, names, copies)


def file_stem(recipe: Recipe) -> str:
    """Safe as a file name and in a script, whatever the assembly's id holds; distinct ids stay distinct."""
    entry_id, kind, key = recipe.target
    return f"{entry_id}_{kind}_" + re.sub(r"[^A-Za-z0-9]", lambda odd: f"_{ord(odd[0]):x}_", key)


def _listed_copies(structure: Structure, recipe: Recipe) -> list[Copy]:
    labels = _with_bound_molecules(structure, recipe.lists_nucleic_acids)
    if missing := sorted(set(recipe.chains) - set(labels)):
        raise SourceError(f"{recipe.source} no longer has chain {missing[0]}: repeat `ppiscale run`")
    return [Copy(name, labels[name], at) for name, at in zip(recipe.chains, recipe.transforms, strict=True)]


def _with_bound_molecules(structure: Structure, lists_nucleic_acids: bool) -> dict[str, list[str]]:
    """For each chain, its label id and those of the molecules that lie closest to it in the file.

    Author ids would not do: glycans and ligands often have chains of their own.
    """
    hosts = [(chain, structure.atoms.xyz[chain.atoms]) for chain in structure.chains]
    guests: list[Any] = []
    for molecule in structure.others.molecules:
        own: Any = molecule, structure.others.atoms.xyz[molecule.atoms]
        (hosts if molecule.is_nucleic and lists_nucleic_acids else guests).append(own)
    labels = {host.id: [host.label_id] for host, _ in hosts}
    if guests and hosts:
        from scipy.spatial import KDTree  # slow to import

        tree = KDTree(np.concatenate([xyz for _, xyz in hosts]))
        owner = np.repeat(np.arange(len(hosts)), [len(xyz) for _, xyz in hosts])
        for guest, xyz in guests:
            distance, atom = tree.query(xyz)
            host = hosts[np.bincount(owner[atom], 1 / (1 + distance) ** 2).argmax()][0]
            labels[host.id].append(guest.label_id)
    return labels


def _deposited_copies(structure: Structure, recipe: Recipe) -> list[Copy]:
    """From the file itself, because the store does not list an assembly's ligands."""
    copies: dict[tuple[str, bytes], Copy] = {}
    for assembly in structure.assemblies:
        if assembly.id != recipe.target.id:
            continue
        if assembly.problem:
            raise PpiscaleError(f"{' '.join(recipe.target)} cannot be built: {assembly.problem}")
        members = [structure.chains[index] for index in assembly.chains] + [
            structure.others.molecules[index] for index in assembly.other_molecules
        ]
        for member, transform in zip(
            members, [*assembly.transforms, *assembly.other_transforms], strict=True
        ):
            key = member.id, transform.tobytes()
            copies.setdefault(key, Copy(member.id, [], transform[:3])).subchains.append(member.label_id)
    return list(copies.values())


def _as_one_chain(spans: list[gemmi.ResidueSpan]) -> gemmi.Model:
    chain = gemmi.Chain("")
    for span in spans:
        chain.append_residues(list(span))
    model = gemmi.Model(1)
    model.add_chain(chain)
    return model


def _atoms(models: list[gemmi.Model]) -> int:
    return sum(model.count_atom_sites() for model in models)


def _to_text(built: gemmi.Structure, names: list[str], copies: list[Copy]) -> str:
    # No cell: the copies are written out, and a lattice around them would be false.
    groups = gemmi.MmcifOutputGroups(
        False, block_name=True, entry=True, entity=True, entity_poly=True, entity_poly_seq=True
    )
    groups.atoms = groups.group_pdb = groups.auth_all = groups.struct_asym = True
    document = built.make_mmcif_document(groups)
    block = document.sole_block()
    block.set_mmcif_category(
        "_pdbx_chain_remapping.",
        {"auth_asym_id": names, "orig_auth_asym_id": [copy.chain for copy in copies]},
    )
    return document.as_string()
