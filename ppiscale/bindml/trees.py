"""Trees by BIONJ (Gascuel 1997) from maximum-likelihood distances, which is how PhyML builds its own."""

from typing import NamedTuple

import numpy as np

from ppiscale.bindml.substitution import DISTANCE_GRID, SubstitutionModel
from ppiscale.jit import jit

# Joining gives some branches no length, or a negative one, which would make any change on them impossible.
MIN_BRANCH = 0.005


class Tree(NamedTuple):
    """Nodes 0 to n - 1 are the sequences. Node n + k joins `children[k]`, and the last is the root."""

    children: np.ndarray  # (n - 1, 2)
    lengths: np.ndarray  # (2n - 2,) of the branch above each node, in substitutions per site


def build_tree(codes: np.ndarray, model: SubstitutionModel) -> Tree:
    children, lengths = bionj(distances(codes, model))
    return Tree(children, np.maximum(lengths, MIN_BRANCH))


def distances(codes: np.ndarray, model: SubstitutionModel) -> np.ndarray:
    """(n, n) distances between rows. Two rows that share no column get the mean of the rest."""
    matrix = _likeliest_distances(np.ascontiguousarray(codes), model.pair_scores, DISTANCE_GRID)
    if (unknown := matrix < 0).any():
        matrix[unknown] = matrix[~unknown].mean()
    return matrix


@jit
def _likeliest_distances(codes: np.ndarray, pair_scores: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Sum each pair's log-likelihood at all grid points at once, then fit a parabola to the peak."""
    n, n_points = len(codes), len(grid)
    log_step = np.log(grid[1] / grid[0])
    matrix = np.zeros((n, n))
    curves = np.empty((n, n_points), np.float32)
    for i in range(n):
        curves[:i] = 0
        for column in range(codes.shape[1]):
            scores = pair_scores[codes[i, column]]
            for j in range(i):
                other = codes[j, column]
                for point in range(n_points):
                    curves[j, point] += scores[other, point]
        for j in range(i):
            peak, top = 0, curves[j, 0]
            for point in range(1, n_points):
                if curves[j, point] > top:
                    peak, top = point, curves[j, point]
            if peak == 0:
                distance = 0.0 if top < 0 else -1.0
            elif peak == n_points - 1:
                distance = grid[peak]
            else:
                fall_before, fall_after = top - curves[j, peak - 1], top - curves[j, peak + 1]
                shift = (fall_before - fall_after) / (2 * (fall_before + fall_after))
                distance = grid[peak] * np.exp(shift * log_step)
            matrix[i, j] = matrix[j, i] = distance
    return matrix


@jit
def bionj(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Tree`'s arrays for at least two rows. The clusters left to join fill the top left of the matrices."""
    n = len(matrix)
    distance, variance = matrix.copy(), matrix.copy()
    sums, nodes = distance.sum(axis=1), np.arange(n)
    children, lengths = np.empty((n - 1, 2), np.int64), np.empty(2 * n - 2)
    for size in range(n, 2, -1):
        i, j = _closest_pair(distance, sums, size)
        joined, joined_variance = distance[i, j], variance[i, j]
        to_i = (joined + (sums[i] - sums[j]) / (size - 2)) / 2
        to_j = joined - to_i
        share = 0.5
        if joined_variance > 1e-12:
            excess = variance[j, :size].sum() - variance[i, :size].sum()
            share = min(1.0, max(0.0, 0.5 + excess / (2 * (size - 2) * joined_variance)))
        children[n - size, 0], children[n - size, 1] = nodes[i], nodes[j]
        lengths[nodes[i]], lengths[nodes[j]] = to_i, to_j
        sums[j] = 0.0
        for k in range(size):
            if k != i and k != j:
                merged = share * (distance[i, k] - to_i) + (1 - share) * (distance[j, k] - to_j)
                sums[k] += merged - distance[i, k] - distance[j, k]
                sums[j] += merged
                distance[j, k] = distance[k, j] = merged
                mixed = share * variance[i, k] + (1 - share) * variance[j, k]
                variance[j, k] = variance[k, j] = mixed - share * (1 - share) * joined_variance
        last = size - 1
        nodes[j] = 2 * n - size
        nodes[i], sums[i] = nodes[last], sums[last]
        for k in range(last):
            distance[i, k] = distance[k, i] = distance[last, k]
            variance[i, k] = variance[k, i] = variance[last, k]
        distance[i, i] = variance[i, i] = 0.0
    children[n - 2, 0], children[n - 2, 1] = nodes[0], nodes[1]
    lengths[nodes[0]] = lengths[nodes[1]] = distance[0, 1] / 2
    return children, lengths


@jit
def _closest_pair(distance: np.ndarray, sums: np.ndarray, size: int) -> tuple[int, int]:
    """The pair i > j that neighbour joining takes next. Near ties go to the first, on any processor."""
    best, pair = np.inf, (1, 0)
    for i in range(1, size):
        better = 0
        for j in range(i):  # without a branch this loop vectorises, and it rules out most rows
            better += (size - 2) * distance[i, j] - sums[i] - sums[j] < best
        for j in range(i if better else 0):
            criterion = (size - 2) * distance[i, j] - sums[i] - sums[j]
            if criterion < best:
                best, pair = criterion - 1e-9, (i, j)
    return pair
