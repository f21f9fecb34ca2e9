"""The biological assemblies that a file claims.

mmCIF's categories are read here because gemmi ignores operator products and drops unknown `details`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

import gemmi
import numpy as np

from ppiscale.structure.crystal import as_matrix, is_rigid
from ppiscale.structure.header import cif_rows
from ppiscale.structure.model import Assembly
from ppiscale.structure.parse import Parsed

# The largest assemblies of the archive have about 10,000 chains.
MAX_SUBUNITS = 50_000
NUCLEIC_ACID = -1
PART_OR_FRAME = re.compile(r"asymmetric +unit|icosahedral.*(pentamer|hexamer)|symmetron|frame", re.IGNORECASE)
MATRIX_TAGS = [tag for i in "123" for tag in (*(f"matrix[{i}][{j}]" for j in "123"), f"vector[{i}]")]

Generator = tuple[list[str], np.ndarray]  # chain names, and the (n, 4, 4) transforms that copy them


def read_assemblies(parsed: Parsed, chain_index: Mapping[str, int]) -> list[Assembly]:
    """`chain_index` maps label ids (author ids in legacy files) to a protein chain or NUCLEIC_ACID."""
    if parsed.block is None:
        return _legacy_assemblies(parsed, chain_index)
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
            assemblies.append(_build(claim, generators, chain_index))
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


def _legacy_assemblies(parsed: Parsed, chain_index: Mapping[str, int]) -> list[Assembly]:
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
        assemblies.append(_build(claim, generators, chain_index))
    return list({assembly.id: assembly for assembly in assemblies}.values())


def _build(
    claim: partial[Assembly], generators: Iterable[Generator], chain_index: Mapping[str, int]
) -> Assembly:
    copies: dict[tuple[int, bytes], np.ndarray] = {}  # a chain listed twice under one operator counts once
    n_nucleic = 0
    try:
        for names, transforms in generators:
            if not is_rigid(transforms):
                raise ValueError("one of its operators is not a rigid motion")
            listed = [chain_index[name] for name in names if name in chain_index]
            proteins = [index for index in listed if index != NUCLEIC_ACID]
            n_nucleic += (len(listed) - len(proteins)) * len(transforms)
            _check_size(len(copies) + len(proteins) * len(transforms))
            for transform in transforms:
                place = (transform.round(2) + 0.0).tobytes()
                copies.update(((index, place), transform) for index in proteins)
        if not copies and not n_nucleic:
            raise ValueError("it names no polymer chain of the file")
    except ValueError as error:
        return claim(np.empty(0, np.int32), np.empty((0, 4, 4)), 0, str(error))
    chains = np.array([index for index, _ in copies], np.int32)
    return claim(chains, np.array(list(copies.values())).reshape(-1, 4, 4), n_nucleic)


def _check_size(subunits: int) -> None:
    if subunits > MAX_SUBUNITS:
        raise ValueError(f"it has more than the limit of {MAX_SUBUNITS:,} subunits")
