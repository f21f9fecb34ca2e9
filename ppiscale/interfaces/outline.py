"""Each residue as one point, with what its own chain says of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.tags import native_span
from ppiscale.jit import in_place
from ppiscale.structure.model import AMINO_ACIDS, Chain, Structure

LOCAL = 4  # residues this near in sequence are neighbours whatever the fold
NEIGHBOUR = 9.0  # Å between the centres of residues that pack together
HELIX_RISE = {3: 6.0, 4: 6.8}  # Å; in a helix, the Cα atoms three and four along are closer than this
CHAIN_STEP = 1 << 20  # longer than any sequence
_CA = np.array(b"CA", "S8").view(np.uint64)


class Outline(NamedTuple):
    """Arrays over all residues of the structure."""

    code: np.ndarray
    centre: np.ndarray  # (m, 3), in the file's coordinates
    area: np.ndarray  # accessible in its own body
    body: np.ndarray  # one past the last body, for chains that are in none
    place: np.ndarray  # in a sequence of all chains, set far apart
    identity: np.ndarray  # equal for a residue's copies in other chains
    helical: np.ndarray
    in_tag: np.ndarray
    own_neighbours: np.ndarray  # in its chain, and not near in sequence


def of_residues(**values: float) -> np.ndarray:
    """A value for each residue code, from keywords that list one-letter codes. Others get 0."""
    return np.array(
        [sum(v for letters, v in values.items() if a in letters) for a in AMINO_ACIDS + "X"], float
    )


def make_outline(structure: Structure, groups: Sequence[Sequence[Chain]], area: np.ndarray) -> Outline:
    atoms, residues = structure.atoms, structure.residues
    chains = sorted(structure.chains, key=lambda chain: chain.residues.start)
    body_of = {chain.id: body for body, group in enumerate(groups) for chain in group}
    spans = {sequence: native_span(sequence) for sequence in {chain.sequence for chain in chains}}
    starts = np.array([0, *(chain.residues.stop for chain in chains)])
    body, number, entity, first_native, last_native = np.array(
        [(body_of.get(c.id, len(groups)), n, c.entity, *spans[c.sequence]) for n, c in enumerate(chains)]
    ).T.repeat(starts[1:] - starts[:-1], axis=1)
    position = residues.position
    place = number * CHAIN_STEP + position
    (centre, alpha), own_neighbours = np.empty((2, 3, len(place))), np.empty(len(place), int)
    _locate(atoms.xyz, atoms.name.view(np.uint64) == _CA, residues.first_atom, centre, alpha)
    _count_neighbours(centre, place, starts, own_neighbours)
    return Outline(
        residues.code,
        centre.T,
        area,
        body,
        place,
        entity * CHAIN_STEP + position,
        _helical(alpha, place),
        (position < first_native) | (position > last_native),
        own_neighbours,
    )


@in_place
def _locate(
    xyz: np.ndarray, is_alpha: np.ndarray, first_atom: np.ndarray, centre: np.ndarray, alpha: np.ndarray
) -> None:
    """Fill two (3, m) arrays: the mean of a residue's atoms, and its Cα or else its first atom."""
    for residue in range(len(first_atom) - 1):
        start, stop = first_atom[residue], first_atom[residue + 1]
        x = y = z = 0.0
        chosen = start
        for atom in range(start, stop):
            x, y, z = x + xyz[atom, 0], y + xyz[atom, 1], z + xyz[atom, 2]
            chosen = atom if is_alpha[atom] else chosen
        size = stop - start
        centre[0, residue], centre[1, residue], centre[2, residue] = x / size, y / size, z / size
        for axis in range(3):
            alpha[axis, residue] = xyz[chosen, axis]


def _helical(alpha: np.ndarray, place: np.ndarray) -> np.ndarray:
    """The four residues from each start of a turn."""
    turn = place[4:] - place[:-4] == 4
    n = len(turn)
    for step, limit in HELIX_RISE.items():
        turn &= ((alpha[:, step : n + step] - alpha[:, :n]) ** 2).sum(axis=0) < limit**2
    helical = np.zeros(len(place), bool)
    for step in range(4):
        helical[step : n + step] |= turn
    return helical


@in_place
def _count_neighbours(centre: np.ndarray, place: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> None:
    for chain in range(len(starts) - 1):
        start, stop = np.uint64(starts[chain]), np.uint64(starts[chain + 1])
        for i in range(start, stop):
            x, y, z, count = centre[0, i], centre[1, i], centre[2, i], 0
            for j in range(start, stop):
                dx, dy, dz = centre[0, j] - x, centre[1, j] - y, centre[2, j] - z
                count += (dx * dx + dy * dy + dz * dz < NEIGHBOUR**2) & (abs(place[j] - place[i]) > LOCAL)
            counts[i] = count
