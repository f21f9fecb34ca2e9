"""The biological assemblies that a file claims.

mmCIF's categories are read here because gemmi ignores operator products and drops unknown `details`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import gemmi
import numpy as np

from ppiscale.structure.crystal import as_matrix, is_rigid
from ppiscale.structure.header import cif_rows
from ppiscale.structure.model import Assembly, Chain, Molecule
from ppiscale.structure.parse import Parsed

# The largest assemblies of the archive have about 10,000 chains.
MAX_SUBUNITS = 50_000
PART_OR_FRAME = re.compile(r"asymmetric +unit|icosahedral.*(pentamer|hexamer)|symmetron|frame", re.IGNORECASE)
MATRIX_TAGS = [tag for i in "123" for tag in (*(f"matrix[{i}][{j}]" for j in "123"), f"vector[{i}]")]

Generator = tuple[list[str], np.ndarray]  # chain names, and the (n, 4, 4) transforms that copy them


@dataclass(frozen=True)
class Contents:
    """What the names in an assembly stand for: indices into the proteins followed by the other molecules."""

    named: Mapping[str, list[int]]
    n_proteins: int
    n_polymers: int


def contents_of(parsed: Parsed, chains: list[Chain], molecules: list[Molecule]) -> Contents:
    """mmCIF names each molecule by its label; in a legacy file a ligand goes with its author chain."""
    named = defaultdict(list)
    for index, member in enumerate(list[Chain | Molecule]([*chains, *molecules])):
        named[member.id if parsed.block is None else member.label_id].append(index)
    return Contents(named, len(chains), len(chains) + sum(molecule.is_nucleic for molecule in molecules))


def read_assemblies(parsed: Parsed, contents: Contents | Mapping[str, int]) -> list[Assembly]:
    if not isinstance(contents, Contents):
        contents = Contents({name: [index] for name, index in contents.items()}, len(contents), len(contents))
    if parsed.block is None:
        return _legacy_assemblies(parsed, contents)
    block = parsed.block
    operators = {
        row[0]: np.array([*map(gemmi.cif.as_number, row[1:]), 0, 0, 0, 1]).reshape(4, 4)
        for row in cif_rows(block, "pdbx_struct_oper_list", "id", *MATRIX_TAGS)
    }
    expressions: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    evidence: dict[str, list[str]] = defaultdict(list)
    for key, expression, chains in cif_rows(
        block, "pdbx_struct_assembly_gen", "assembly_id", "oper_expression", "asym_id_list"
    ):
        expressions[key].append((re.split(r"[,\s]+", chains), expression))
    for key, support in cif_rows(
        block, "pdbx_struct_assembly_auth_evidence", "assembly_id", "experimental_support"
    ):
        if support.lower() not in ("", "none", *evidence[key]):
            evidence[key].append(support.lower())
    described = {
        row[0]: row[1:] for row in cif_rows(block, "pdbx_struct_assembly", "id", "details", "method_details")
    }
    assemblies = []
    for key, (details, software) in described.items():
        if not PART_OR_FRAME.search(details):
            generators = ((chains, expand_expression(text, operators)) for chains, text in expressions[key])
            claim = partial(
                Assembly,
                key,
                details or None,
                "author" in details.lower(),
                "software" in details.lower(),
                software or None,
                tuple(evidence[key]),
            )
            assemblies.append(_build(claim, generators, contents))
    return assemblies


def expand_expression(expression: str, operators: Mapping[str, np.ndarray]) -> np.ndarray:
    """The (n, 4, 4) transforms of an expression such as `1,2` or `(X0)(1-60)`, applied right to left."""
    product = np.eye(4)[None]
    for factor in re.findall(r"[^()]+", re.sub(r"\s", "", expression)):
        names = []
        for item in filter(None, factor.split(",")):
            span = None if item in operators else re.fullmatch(r"(\d{1,9})-(\d{1,9})", item)
            for name in map(str, range(int(span[1]), int(span[2]) + 1)) if span else [item]:
                if name not in operators:
                    raise ValueError(f"operator {name} is not defined")
                names.append(name)
        _check_size(len(product) * len(names))
        product = (
            product[:, None] @ np.array([operators[name] for name in names]).reshape(-1, 4, 4)
        ).reshape(-1, 4, 4)
    return product


def _legacy_assemblies(parsed: Parsed, contents: Contents) -> list[Assembly]:
    sections = re.findall(r"350 BIOMOLECULE: *(\S+)(.*?)(?=APPLY THE)", parsed.header, re.DOTALL)
    software = {key: found[1].strip() for key, text in sections if (found := re.search(r"USED:(.*)", text))}
    assemblies = []
    for stated in parsed.structure.assemblies:
        generators = [
            (
                list(rule.chains),
                np.array([as_matrix(op.transform) for op in rule.operators]).reshape(-1, 4, 4),
            )
            for rule in stated.generators
        ]
        claim = partial(
            Assembly,
            stated.name,
            stated.oligomeric_details.lower() or None,
            stated.author_determined,
            stated.software_determined,
            software.get(stated.name) or None,
            (),
        )
        assemblies.append(_build(claim, generators, contents))
    return list({assembly.id: assembly for assembly in assemblies}.values())


def _build(claim: partial[Assembly], generators: Iterable[Generator], contents: Contents) -> Assembly:
    placed: dict[bytes, tuple[np.ndarray, dict[int, None]]] = {}  # listed twice under one operator is once
    subunits = 0
    try:
        for names, transforms in generators:
            if not is_rigid(transforms):
                raise ValueError("one of its operators is not a rigid motion")
            listed = dict.fromkeys(index for name in names for index in contents.named.get(name, ()))
            subunits += sum(index < contents.n_polymers for index in listed) * len(transforms)
            _check_size(subunits)
            for transform, place in zip(transforms, transforms.round(2) + 0.0, strict=True):
                placed.setdefault(place.tobytes(), (transform, {}))[1].update(listed)
        if not subunits:
            raise ValueError("it names no polymer chain of the file")
    except ValueError as error:
        nothing = np.empty(0, np.int32), np.empty((0, 4, 4))
        return claim(*nothing, *nothing, 0, str(error))
    index = np.array([index for _, listed in placed.values() for index in listed], np.int32)
    moved = np.array([transform for transform, _ in placed.values()])
    moved = moved.repeat([len(listed) for _, listed in placed.values()], axis=0)
    other = index >= contents.n_proteins
    n_nucleic = int(np.count_nonzero(index[other] < contents.n_polymers))
    return claim(index[~other], moved[~other], index[other] - contents.n_proteins, moved[other], n_nucleic)


def _check_size(subunits: int) -> None:
    if subunits > MAX_SUBUNITS:
        raise ValueError(f"it has more than the limit of {MAX_SUBUNITS:,} subunits")
