"""Families of domains, and a numbering of residues that is common to each family."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from ppiscale.jit import in_place
from ppiscale.relatives.domains import domain_bounds
from ppiscale.relatives.groups import incidence, lowest_connected
from ppiscale.relatives.links import Links
from ppiscale.relatives.packed import last_at_most
from ppiscale.relatives.parameters import RelativesParameters

TOGETHER = 4  # two families are one if each has this many proteins with the other for every one without


@dataclass(frozen=True)
class Domains:
    """Residues and domains are numbered through all sequences. A group goes by its lowest member."""

    starts: np.ndarray  # each sequence's first residue, and then the total
    bounds: np.ndarray  # the same for each domain
    first_domain: np.ndarray  # each sequence's, and then the total
    sequence: np.ndarray  # of each domain, as are the next two
    family: np.ndarray
    protein: np.ndarray
    clan: np.ndarray  # of each sequence; those of different clans share no family
    columns: np.ndarray  # of each residue: equal where the links align them

    def main_family(self) -> np.ndarray:
        """For each sequence, the family of its longest domain."""
        return self.family[np.lexsort((-np.diff(self.bounds), self.sequence))[self.first_domain[:-1]]]


def find_domains(lengths: np.ndarray, links: Links, parameters: RelativesParameters) -> Domains:
    starts = np.concatenate(([0], np.cumsum(lengths)))
    bounds = domain_bounds(starts, links)
    first_domain, n = np.searchsorted(bounds, starts), len(bounds) - 1
    counts, sizes = np.diff(first_domain), np.diff(bounds)
    sequence = np.repeat(np.arange(len(lengths)), counts)
    alignments = starts[links.one], starts[links.two], links.bounds, links.blocks

    pairs = np.empty((counts[links.one].sum() + counts[links.two].sum(), 4), np.int64)
    pairs = pairs[: _aligned_domains(*alignments, bounds, pairs)]
    pairs = pairs[pairs[:, 3] >= parameters.min_coverage * sizes[pairs[:, 1:3]].max(axis=1)]
    link, one, two, _ = pairs[np.lexsort((pairs[:, 2], pairs[:, 1], -links.identity[pairs[:, 0]]))].T
    family = lowest_connected(n, one, two)
    same = links.identity[link] >= np.float32(parameters.protein_identity)

    # A residue that its parent lacks keeps a number of its own, so tails and loops still match in close kin.
    columns = np.arange(starts[-1], dtype=np.int32)
    edge, child = _strongest_tree(one, two, family)
    steps = np.column_stack([link[edge], child == two[edge], child, one[edge] + two[edge] - child])
    _copy_columns(*alignments, bounds, steps, columns)
    clan = lowest_connected(len(lengths), sequence, sequence[family])
    protein = lowest_connected(n, one[same], two[same])

    # A single fragment or permutant cuts a whole family. Mend the cuts that most of its proteins ignore.
    whole = lowest_connected(n, *_inseparable(sequence, family, protein))[family]
    mended = 1 + np.flatnonzero((np.diff(sequence) == 0) & (np.diff(whole) == 0) & (np.diff(family) != 0))
    protein = lowest_connected(n, protein[mended - 1], protein[mended])[protein]
    kept = np.delete(np.arange(n), mended)
    family, protein = (np.searchsorted(kept, group[kept], "right") - 1 for group in (whole, protein))
    bounds = np.delete(bounds, mended)
    return Domains(
        starts, bounds, np.searchsorted(bounds, starts), sequence[kept], family, protein, clan, columns
    )


def _inseparable(sequence: np.ndarray, family: np.ndarray, protein: np.ndarray) -> tuple[np.ndarray, ...]:
    """Pairs of families that nearly always share a chain. Proteins count, so that mutants have no weight."""
    n = len(family)
    proteins, families = (incidence(sequence, group, (n, n)) for group in (protein, family))
    met = (proteins.T @ families).tocoo()
    pairs, shape = (family[met.row], met.col), (n, n)
    always = (met.data == proteins.sum(axis=0)[met.row]).astype(np.int64)
    lead = coo_array((1 + TOGETHER * always, pairs), shape).tocsr().tocoo()  # sums each pair's terms
    clings = lead.data >= TOGETHER * np.bincount(family[protein == np.arange(n)], minlength=n)[lead.row]
    one_way = incidence(lead.row[clings], lead.col[clings], shape)
    return one_way.multiply(one_way.T).nonzero()


def _strongest_tree(one: np.ndarray, two: np.ndarray, family: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of edges sorted strongest first, those that span each family, and their children, parents first."""
    n = len(family)
    roots = np.flatnonzero(family == np.arange(n))
    # Node n is the parent of all roots, so that one walk reaches every family.
    ends = np.concatenate([one, roots]), np.concatenate([two, np.full(len(roots), n)])
    tree = minimum_spanning_tree(coo_array((np.arange(1.0, len(ends[0]) + 1), ends), (n + 1, n + 1))).tocoo()
    order, parent = breadth_first_order(tree, n, directed=False)
    edge_of = np.full(n + 1, len(one))
    edge_of[np.where(parent[tree.row] == tree.col, tree.row, tree.col)] = tree.data - 1
    children = order[edge_of[order] < len(one)].astype(np.int64)
    return edge_of[children], children


@in_place
def _aligned_domains(
    starts1: np.ndarray,
    starts2: np.ndarray,
    link_bounds: np.ndarray,
    blocks: np.ndarray,
    bounds: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """Fills `pairs` with (link, domain, domain, aligned residues), and counts them."""
    last = -1
    for link in range(len(starts1)):
        one, two, is_new = last_at_most(bounds, starts1[link]), last_at_most(bounds, starts2[link]), True
        for block in range(link_bounds[link], link_bounds[link + 1]):
            here, there = starts1[link] + blocks[block, 0], starts2[link] + blocks[block, 1]
            stop = here + blocks[block, 2]
            while here < stop:
                while bounds[one + 1] <= here:
                    one, is_new = one + 1, True
                while bounds[two + 1] <= there:
                    two, is_new = two + 1, True
                if is_new:
                    last, is_new = last + 1, False
                    pairs[last, 0], pairs[last, 1], pairs[last, 2], pairs[last, 3] = link, one, two, 0
                step = min(stop - here, bounds[one + 1] - here, bounds[two + 1] - there)
                pairs[last, 3] += step
                here, there = here + step, there + step
    return last + 1


@in_place
def _copy_columns(
    starts1: np.ndarray,
    starts2: np.ndarray,
    link_bounds: np.ndarray,
    blocks: np.ndarray,
    bounds: np.ndarray,
    steps: np.ndarray,
    columns: np.ndarray,
) -> None:
    """A step is (link, the child's side of it, child, parent)."""
    for step in range(len(steps)):
        link, side, child, parent = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
        for block in range(link_bounds[link], link_bounds[link + 1]):
            here, there = starts1[link] + blocks[block, 0], starts2[link] + blocks[block, 1]
            own, theirs = (there, here) if side else (here, there)
            first = max(0, bounds[child] - own, bounds[parent] - theirs)
            for at in range(
                first, min(blocks[block, 2], bounds[child + 1] - own, bounds[parent + 1] - theirs)
            ):
                columns[own + at] = columns[theirs + at]
