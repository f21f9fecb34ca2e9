"""β-contacts and interfacial atoms (Liu, Li and Li 2014).

At 90° or less the forbidden region holds the sphere on the pair's diameter. A pair whose region is empty
is then a Gabriel edge, hence a Delaunay edge, so the paper's Voronoi condition needs no diagram.
"""

import numpy as np

from ppiscale.interfaces.pairs import Side
from ppiscale.jit import in_place, jit

MIN_LOCAL_CONTACTS = 3


@jit
def beta_contacts(
    first: Side, second: Side, offset: np.ndarray, radius: np.ndarray, contact_gap: float, beta_angle: float
) -> np.ndarray:
    """For each pair, whether it is a β-contact.

    An interrupting atom is within reach of both ends. It lies on one side, so it is paired with the end
    on the other side: the pairs alone hold every atom that matters.
    """
    is_contact = np.empty(len(offset), np.bool_)
    for pair in range(len(offset)):
        limit = (
            radius[first.slot[first.member[pair]]] + radius[second.slot[second.member[pair]]] + contact_gap
        )
        is_contact[pair] = offset[pair, 0] ** 2 + offset[pair, 1] ** 2 + offset[pair, 2] ** 2 < limit * limit
    squared_cosine = np.cos(np.radians(beta_angle)) ** 2
    scratch = np.empty((4, max(len(first.slot), len(second.slot))))
    for which in range(2):
        side = first if which else second
        _drop_interrupted(side.start, side.pairs, offset, squared_cosine, is_contact, scratch)
    return is_contact


@in_place
def _drop_interrupted(
    start: np.ndarray,
    pairs: np.ndarray,
    offset: np.ndarray,
    squared_cosine: float,
    is_contact: np.ndarray,
    scratch: np.ndarray,
) -> None:
    xs, ys, zs, squares = scratch[0], scratch[1], scratch[2], scratch[3]
    for member in range(len(start) - 1):
        own = pairs[start[member] : start[member + 1]]
        for k in range(len(own)):
            xs[k], ys[k], zs[k] = offset[own[k], 0], offset[own[k], 1], offset[own[k], 2]
            squares[k] = xs[k] ** 2 + ys[k] ** 2 + zs[k] ** 2
        for end in range(len(own)):
            if not is_contact[own[end]]:
                continue
            interruptions = 0
            for k in range(len(own)):
                # The law of cosines at atom k, squared so that no root is needed.
                rest = (xs[end] - xs[k]) ** 2 + (ys[end] - ys[k]) ** 2 + (zs[end] - zs[k]) ** 2
                dot = (squares[k] + rest - squares[end]) / 2
                interruptions += (k != end) & (dot * abs(dot) < squared_cosine * squares[k] * rest)
            is_contact[own[end]] = interruptions == 0


@jit
def interfacial_atoms(
    side: Side, is_contact: np.ndarray, bonds: np.ndarray, contacts_of: np.ndarray
) -> np.ndarray:
    """For each atom of a side: has it a β-contact, and over two with the atoms up to two bonds away?

    `contacts_of` is scratch space of one zero per slot, and is left so.
    """
    for pair in range(len(is_contact)):
        contacts_of[side.slot[side.member[pair]]] += is_contact[pair]
    interfacial = np.zeros(len(side.slot), np.bool_)
    nearby = np.empty(1 + bonds.shape[1] * (1 + bonds.shape[1]), np.int64)
    for member, slot in enumerate(side.slot):
        if contacts_of[slot] == 0:
            continue
        nearby[0], count, done, local = slot, 1, 0, contacts_of[slot]
        for _ in range(2):
            frontier = range(done, count)
            done = count
            for index in frontier:
                for bond in range(bonds.shape[1]):
                    neighbour = bonds[nearby[index], bond]
                    is_new = neighbour >= 0
                    for seen in range(count):
                        is_new &= nearby[seen] != neighbour
                    if is_new:
                        nearby[count] = neighbour
                        count += 1
                        local += contacts_of[neighbour]
        interfacial[member] = local >= MIN_LOCAL_CONTACTS
    for slot in side.slot:
        contacts_of[slot] = 0
    return interfacial
