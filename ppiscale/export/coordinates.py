"""Builds an interface or an assembly from its entry's file, and writes it as mmCIF."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import gemmi
import numpy as np

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.targets import Recipe
from ppiscale.structure.deposited import read_assemblies
from ppiscale.structure.header import read_metadata
from ppiscale.structure.parse import EXPANDED_ASSEMBLY_NAME, Parsed, parse_with_header, rename_repeated_chains
from ppiscale.urls import filesystem

MAX_ATOMS = 20_000_000  # 2 GB of mmCIF
TRACE_ATOMS = "CA,P"


class SourceError(PpiscaleError):
    """An entry's file is no longer where, or what, it was when it was measured."""


@dataclass
class Copy:
    """Some subchains of one chain of the file, moved."""

    chain: gemmi.Chain
    subchains: list[str]
    transform: np.ndarray  # (3, 4)


def read_source(recipe: Recipe) -> Parsed:
    """The first model in one conformation, without waters."""
    try:
        fs, path = filesystem(recipe.source)
        data = fs.cat_file(path)
    except Exception as error:  # each filesystem has its own exceptions
        raise SourceError(
            f"cannot read {recipe.source}: {one_line(error)}. If the mirror has moved, point "
            "`ppiscale run` at its new place"
        ) from error
    parsed = parse_with_header(data, recipe.source)
    if read_metadata(parsed).revised != recipe.revised:
        raise SourceError(f"{recipe.source} has been revised since it was measured: repeat `ppiscale run`")
    structure = parsed.structure
    if EXPANDED_ASSEMBLY_NAME.search(recipe.source) and len(structure) > 1:
        for chain in [chain.clone() for model in list(structure)[1:] for chain in model]:
            structure[0].add_chain(chain)
        rename_repeated_chains(structure[0])
    del structure[1:]
    structure.remove_waters()
    structure.remove_alternative_conformations()
    structure.assign_label_seq_id(False)
    return parsed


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
    parsed: Parsed, recipe: Recipe, trace_above: int | None = None, limit: int = MAX_ATOMS
) -> str:
    """Every copy written out, with its ligands. Past `trace_above` atoms, only a backbone trace."""
    copies = (_deposited_copies if recipe.target.kind == "assembly" else _listed_copies)(parsed, recipe)
    if not copies:
        raise PpiscaleError(f"{' '.join(recipe.target)} cannot be built from {recipe.source}")
    pieces = {(copy.chain.name, *copy.subchains): copy for copy in copies}
    templates = {key: _extract(copy) for key, copy in pieces.items()}
    chains = [templates[copy.chain.name, *copy.subchains] for copy in copies]
    if trace_above is not None and _atoms(chains) > trace_above:
        for template in templates.values():
            gemmi.Selection(f"//*/*/{TRACE_ATOMS}").remove_not_selected(template)
    if (atoms := _atoms(chains)) > limit:
        raise PpiscaleError(f"{' '.join(recipe.target)} has {atoms:,} atoms, over the limit of {limit:,}")

    built = gemmi.Structure()
    built.name = file_stem(recipe)
    model = built.add_model(gemmi.Model(1))
    names = chain_names([copy.chain.name for copy in copies])
    entity_of = {label: entity.name for entity in parsed.structure.entities for label in entity.subchains}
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
    for entity in parsed.structure.entities:
        if entity.name in labels:
            built.entities.append(entity)
            built.entities[-1].subchains = labels[entity.name]
    return _to_text(built, names, copies)


def file_stem(recipe: Recipe) -> str:
    """Safe as a file name and in a script, whatever the assembly's id holds; distinct ids stay distinct."""
    entry_id, kind, key = recipe.target
    return f"{entry_id}_{kind}_" + re.sub(r"[^A-Za-z0-9]", lambda odd: f"_{ord(odd[0]):x}_", key)


def _listed_copies(parsed: Parsed, recipe: Recipe) -> list[Copy]:
    """The store names a protein by its chain, or by chain and subchain where a chain holds several."""
    named = {}
    for chain in parsed.structure[0]:
        spans = chain.subchains()
        polymers = [span.subchain_id() for span in spans if span[0].entity_type == gemmi.EntityType.Polymer]
        ligands = [span.subchain_id() for span in spans if span.subchain_id() not in polymers]
        if polymers:
            named[chain.name] = chain, polymers[:1] + ligands
            named |= {f"{chain.name}-{label}": (chain, [label]) for label in polymers[1:]}
    if missing := sorted(set(recipe.chains) - set(named)):
        raise SourceError(f"{recipe.source} no longer has chain {missing[0]}: repeat `ppiscale run`")
    return [Copy(*named[name], moved) for name, moved in zip(recipe.chains, recipe.transforms, strict=True)]


def _deposited_copies(parsed: Parsed, recipe: Recipe) -> list[Copy]:
    """From the file itself, because the store lists only an assembly's proteins."""
    parts: dict[str, list[tuple[gemmi.Chain, str]]] = defaultdict(list)
    for chain in parsed.structure[0]:
        for label in (span.subchain_id() for span in chain.subchains()):
            parts[chain.name if parsed.block is None else label].append((chain, label))
    members = list(parts.values())
    copies: dict[tuple[str, bytes], Copy] = {}
    for assembly in read_assemblies(parsed, {name: index for index, name in enumerate(parts)}):
        if assembly.id != recipe.target.id:
            continue
        if assembly.problem:
            raise PpiscaleError(f"{' '.join(recipe.target)} cannot be built: {assembly.problem}")
        for index, transform in zip(assembly.chains.tolist(), assembly.transforms, strict=True):
            for chain, label in members[index]:
                key = chain.name, transform.tobytes()
                copies.setdefault(key, Copy(chain, [], transform[:3])).subchains.append(label)
    return list(copies.values())


def _extract(copy: Copy) -> gemmi.Model:
    chain = gemmi.Chain(copy.chain.name)
    for span in copy.chain.subchains():
        if span.subchain_id() in copy.subchains:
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
        {"auth_asym_id": names, "orig_auth_asym_id": [copy.chain.name for copy in copies]},
    )
    return document.as_string()
