"""The biological assemblies that a file claims, as copies of its molecules."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ppiscale.structure.crystal import is_rigid
from ppiscale.structure.model import Assembly
from ppiscale.structure.records import Claim, Header

# The largest assemblies of the archive have about 10,000 chains.
MAX_SUBUNITS = 50_000
MAX_LIGAND_RESIDUES = 15  # an inhibitor with a SEQRES of its own may be neither peptide nor nucleic acid
PART_OR_FRAME = re.compile(r"asymmetric +unit|icosahedral.*(pentamer|hexamer)|symmetron|frame", re.IGNORECASE)
MATRIX_TAGS = [tag for i in "123" for tag in (*(f"matrix[{i}][{j}]" for j in "123"), f"vector[{i}]")]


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


def build_assemblies(header: Header, names: list[str], n_proteins: int, n_polymers: int) -> list[Assembly]:
    """`names` are the header's for each molecule: the proteins, then the nucleic acids, then the rest.

    In a legacy file that name is the author's chain, so a ligand goes wherever its chain does.
    """
    named = defaultdict(list)
    for molecule, name in enumerate(names):
        named[name].append(molecule)
    assemblies = []
    for claim in header.claims:
        try:
            index, transforms = _copies(claim, named, n_polymers)
            _check_complete(claim, header, set(names[:n_polymers]), named, int((index < n_polymers).sum()))
            problem = None
        except ValueError as error:
            index, transforms, problem = np.empty(0, np.int32), np.empty((0, 4, 4)), str(error)
        protein = index < n_proteins
        others = index[~protein]
        assemblies.append(
            Assembly(
                id=claim.id,
                details=claim.details,
                by_author=claim.by_author,
                by_software=claim.by_software,
                software=claim.software,
                evidence=claim.evidence,
                chains=index[protein],
                transforms=transforms[protein],
                other_molecules=others - n_proteins,
                other_transforms=transforms[~protein],
                n_other_polymers=int(np.count_nonzero(others < n_polymers)),
                problem=problem,
            )
        )
    return assemblies


def _copies(claim: Claim, named: Mapping[str, list[int]], n_polymers: int) -> tuple[np.ndarray, np.ndarray]:
    """Each copy's molecule and transform. A molecule listed twice under one operator counts once."""
    if claim.problem:
        raise ValueError(claim.problem)
    placed: dict[bytes, tuple[np.ndarray, dict[int, None]]] = {}
    subunits = 0
    for names, transforms in claim.generators:
        if not is_rigid(transforms):
            raise ValueError("one of its operators is not a rigid motion")
        listed = dict.fromkeys(index for name in names for index in named.get(name, ()))
        subunits += sum(index < n_polymers for index in listed) * len(transforms)
        _check_size(subunits)
        for transform, place in zip(transforms, transforms.round(2) + 0.0, strict=True):
            placed.setdefault(place.tobytes(), (transform, {}))[1].update(listed)
    moved = np.array([transform for transform, _ in placed.values()]).reshape(-1, 4, 4)
    return (
        np.array([index for _, listed in placed.values() for index in listed], np.int32),
        moved.repeat(np.array([len(listed) for _, listed in placed.values()], int), axis=0),
    )


def _check_complete(
    claim: Claim, header: Header, polymers: set[str], named: Mapping[str, list[int]], n_subunits: int
) -> None:
    """A removed polymer leaves another assembly than the one claimed. Removed waters and ligands do not."""
    for name in (name for names, _ in claim.generators for name in names if name not in polymers):
        if name in header.polymers and (header.legacy or name not in named):
            lacking = name not in named or len(header.polymers[name].sequence) > MAX_LIGAND_RESIDUES
        elif name in named or name in header.non_polymers:
            lacking = False
        else:  # the header forgot it too
            lacking = n_subunits < claim.n_polymers if claim.n_polymers else header.legacy
        if lacking:
            raise ValueError(f"it names chain {name}, which the file lacks")
    if not n_subunits:
        raise ValueError("it names no polymer chain of the file")


def _check_size(subunits: int) -> None:
    if subunits > MAX_SUBUNITS:
        raise ValueError(f"it has more than the limit of {MAX_SUBUNITS:,} subunits")
