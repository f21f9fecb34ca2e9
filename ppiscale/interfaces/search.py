"""Find every unique interface of a structure: in its lattice, and in its deposited assemblies."""

from dataclasses import dataclass
from typing import NamedTuple

import gemmi
import numpy as np

from ppiscale.interfaces.lattice import Packing, first_equivalent, neighbours
from ppiscale.interfaces.measure import Measured, Partners
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.structure.model import Structure


class Graph(NamedTuple):
    """A packing, and the contacts between its units."""

    packing: Packing
    edges: np.ndarray  # (n, 6): unit, other unit, and the operator and cell shift that move the other
    interface: np.ndarray  # (n,), index into `Interfaces`


@dataclass(frozen=True)
class Interfaces:
    """A structure's unique interfaces, largest first."""

    partners: Partners
    measured: Measured
    chain1: np.ndarray
    chain2: np.ndarray
    transform: np.ndarray  # (n, 4, 4), Cartesian, on chain 2
    in_lattice: np.ndarray
    operator: list[str]
    contents: Graph  # the lattice or, without one, the chains in the file
    assemblies: list[Graph]  # one for each deposited assembly


def find_interfaces(structure: Structure, parameters: GeometryParameters) -> Interfaces:
    """Pairs related by strict NCS or by an assembly's operators are measured, and listed, once."""
    partners = Partners(structure, [[chain] for chain in structure.chains], parameters)
    packings = [_contents(structure), *(Packing.finite(a.chains, a.transforms) for a in structure.assemblies)]
    near = [neighbours(packing, partners.bodies, parameters.reach) for packing in packings]
    pieces = [
        (
            packing.chain[rows[:, 0]],
            packing.chain[rows[:, 1]],
            np.linalg.inv(packing.transform)[rows[:, 0]] @ packing.place(rows[:, 1], rows[:, 2], rows[:, 3:]),
        )
        for packing, rows in zip(packings, near, strict=True)
    ]
    first, second, transforms = (np.concatenate(column) for column in zip(*pieces, strict=True))
    equivalent = first_equivalent(first, second, transforms, partners.bodies)
    unique = np.flatnonzero(equivalent == np.arange(len(equivalent)))
    measured = partners.measure(first[unique], second[unique], transforms[unique])

    chosen = unique[measured.placement]
    interface_of = np.full(len(equivalent), -1)
    interface_of[chosen] = np.arange(len(chosen))
    by_packing = np.split(interface_of[equivalent], np.cumsum([len(rows) for rows in near[:-1]], dtype=int))
    graphs = [
        Graph(packing, rows[found >= 0], found[found >= 0])
        for packing, rows, found in zip(packings, near, by_packing, strict=True)
    ]
    in_lattice = (chosen < len(near[0])) & packings[0].periodic
    operators = _name_operators(packings[0], transforms[chosen], in_lattice)
    return Interfaces(
        partners,
        measured,
        first[chosen],
        second[chosen],
        transforms[chosen],
        in_lattice,
        operators,
        graphs[0],
        graphs[1:],
    )


def _contents(structure: Structure) -> Packing:
    chains, crystal = np.arange(len(structure.chains), dtype=np.int32), structure.crystal
    if crystal is None:
        return Packing.finite(chains, np.tile(np.eye(4), (len(chains), 1, 1)))
    units = np.tile(chains, len(crystal.ncs))
    return Packing(
        units, crystal.ncs.repeat(len(chains), axis=0), crystal.operators, crystal.to_fractional, True
    )


def _name_operators(contents: Packing, transforms: np.ndarray, in_lattice: np.ndarray) -> list[str]:
    """A triplet where the transform is crystallographic; otherwise where it comes from."""
    fractional = contents.to_fractional @ transforms @ np.linalg.inv(contents.to_fractional) * gemmi.Op.DEN
    rounded = fractional.round()
    exact = (np.abs(fractional - rounded).max(axis=(1, 2), initial=0) < 1e-3).tolist()
    names, op = [], gemmi.Op()
    for matrix, is_exact, periodic in zip(
        rounded.astype(int).tolist(), exact, in_lattice.tolist(), strict=True
    ):
        op.rot, op.tran = [row[:3] for row in matrix[:3]], [row[3] for row in matrix[:3]]
        if is_exact and (periodic or op == gemmi.Op()):
            names.append(op.triplet())
        else:
            names.append("ncs" if periodic else "assembly")
    return names
