"""Follow a set of interface types through a packing, to see what they assemble."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import group_by
from ppiscale.interfaces.search import Graph
from ppiscale.jit import jit

UNIT, OTHER, OPERATOR, SHIFT, INTERFACE, TYPE = 0, 1, 2, 3, 6, 7


class Links(NamedTuple):
    """A graph's edges in both directions, by unit, with the space group's multiplication table."""

    start: np.ndarray  # (units + 1,)
    rows: np.ndarray  # (links, 8): unit, other unit, operator, cell shift, interface, type
    rotation: np.ndarray  # (k, 3, 3)
    product: np.ndarray  # (k, k, 4): the operator and the cell shift that two operators make


class Walk(NamedTuple):
    closed: bool  # False if a chain meets its own copy by a translation; the rest is then unfinished
    component: np.ndarray  # (units,)
    start: np.ndarray  # (components + 1,), into `members`
    members: np.ndarray  # (n, 5): unit, operator, cell shift
    inside: np.ndarray  # (links,), whether it joins two members of one assembly


def make_links(graph: Graph, type_of: np.ndarray) -> Links:
    rotation, product = _group_tables(graph.packing.operators.tobytes())
    return _link(graph.edges, graph.interface, type_of, len(graph.packing.chain), rotation, product)


@lru_cache(maxsize=256)
def _group_tables(operator_bytes: bytes) -> tuple[np.ndarray, np.ndarray]:
    operators = np.frombuffer(operator_bytes).reshape(-1, 4, 4)

    def keys(matrices: np.ndarray) -> np.ndarray:
        rotation = (matrices[..., :3, :3].round().astype(int) + 2).reshape(*matrices.shape[:-2], 9)
        shift = (matrices[..., :3, 3] * 24).round().astype(int) % 24
        return rotation @ 5 ** np.arange(9) * 24**3 + shift @ 24 ** np.arange(3)

    products = operators[:, None] @ operators
    order = np.argsort(keys(operators))
    index = order[np.searchsorted(keys(operators), keys(products), sorter=order)]
    carry = (products[..., :3, 3] - operators[index][..., :3, 3]).round().astype(np.int64)
    return operators[:, :3, :3].round().astype(np.int64), np.concatenate([index[..., None], carry], axis=2)


@jit
def _link(
    edges: np.ndarray,
    interface: np.ndarray,
    type_of: np.ndarray,
    n_units: int,
    rotation: np.ndarray,
    product: np.ndarray,
) -> Links:
    n = len(edges)
    rows, units = np.empty((2 * n, 8), np.int64), np.empty(2 * n, np.int64)
    for edge in range(n):
        units[edge], units[n + edge] = edges[edge, UNIT], edges[edge, OTHER]
    start, order = group_by(units, 0, n_units)
    for link, directed in enumerate(order):
        edge = directed % n
        for column in range(6):
            rows[link, column] = edges[edge, column]
        rows[link, INTERFACE], rows[link, TYPE] = interface[edge], type_of[interface[edge]]
        if directed >= n:
            operator, inverse = edges[edge, OPERATOR], 0
            while product[inverse, operator, 0] != 0:
                inverse += 1
            rows[link, UNIT], rows[link, OTHER], rows[link, OPERATOR] = (
                edges[edge, OTHER],
                edges[edge, UNIT],
                inverse,
            )
            for axis in range(3):
                rows[link, SHIFT + axis] = -product[inverse, operator, 1 + axis]
                for column in range(3):
                    rows[link, SHIFT + axis] -= rotation[inverse, axis, column] * edges[edge, SHIFT + column]
    return Links(start, rows, rotation, product)


@jit
def walk(links: Links, engaged: np.ndarray) -> Walk:
    """Grow one assembly from each unit not yet reached, over the links whose type is `engaged`."""
    start, rows, rotation, product = links
    n_units, n_operators = len(start) - 1, len(rotation)
    component, first_member = np.full(n_units, -1), np.zeros(n_units + 1, np.int64)
    member_at = np.full((n_units, n_operators), -1)
    members = np.zeros((n_units * n_operators + 1, 5), np.int64)
    inside = np.zeros(len(rows), np.bool_)
    count = n_components = 0
    for seed in range(n_units):
        if component[seed] >= 0:
            continue
        component[seed], member_at[seed, 0] = n_components, count
        members[count, 0] = seed
        members[count, 1:] = 0
        count += 1
        # The first sweep grows the assembly; the second finds every link inside it.
        for growing in (True, False):
            current = first_member[n_components]
            while current < count:
                unit, operator = members[current, 0], members[current, 1]
                for link in range(start[unit], start[unit + 1]):
                    if growing and not engaged[rows[link, TYPE]]:
                        continue
                    other, step = rows[link, OTHER], rows[link, OPERATOR]
                    reached = product[operator, step, 0]
                    known = member_at[other, reached]
                    same_cell = known >= first_member[n_components]
                    for axis in range(3):
                        shift = members[current, 2 + axis] + product[operator, step, 1 + axis]
                        for column in range(3):
                            shift += rotation[operator, axis, column] * rows[link, SHIFT + column]
                        members[count, 2 + axis] = shift
                        same_cell = same_cell and members[known, 2 + axis] == shift
                    if not growing:
                        inside[link] = same_cell
                    elif known < 0:
                        members[count, 0], members[count, 1] = other, reached
                        component[other], member_at[other, reached] = n_components, count
                        count += 1
                    elif not same_cell:
                        return Walk(False, component, first_member, members, inside)
                current += 1
        n_components += 1
        first_member[n_components] = count
    return Walk(True, component, first_member[: n_components + 1], members[:count], inside)


@jit
def types_inside(links: Links, found: Walk, n_types: int) -> np.ndarray:
    """The types all of whose links are inside: those engaged, and those that they bring along."""
    inside, outside = np.zeros(n_types, np.bool_), np.zeros(n_types, np.bool_)
    for link in range(len(links.rows)):
        (inside if found.inside[link] else outside)[links.rows[link, TYPE]] = True
    for index in range(n_types):
        inside[index] &= not outside[index]
    return inside


def link_shares(links: Links) -> np.ndarray:
    """The part of one contact that each link stands for.

    A contact is listed from both ends, and twice over between copies of one unit.
    """
    return np.where(links.rows[:, UNIT] == links.rows[:, OTHER], 0.25, 0.5)
