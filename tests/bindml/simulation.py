"""Random trees, and alignments that evolve along them."""

import numpy as np
from scipy.linalg import expm

from ppiscale.bindml.alignment import GAP, Alignment, encode
from ppiscale.bindml.fitted import load_matrices
from ppiscale.bindml.trees import Tree

MODELS = load_matrices("refitted")


def random_tree(rng, n, longest=0.3):
    waiting, children = list(range(n)), []
    for node in range(n, 2 * n - 1):
        children.append([waiting.pop(rng.integers(len(waiting))) for _ in range(2)])
        waiting.append(node)
    return Tree(np.array(children), rng.uniform(0.02, longest, 2 * n - 2))


def evolve(rng, tree, model, root):
    """The leaves' residue codes, from those at the root."""
    n = len(tree.children) + 1
    states = {2 * n - 2: root}
    for step in reversed(range(n - 1)):
        for child in tree.children[step]:
            chances = expm(model.rates * tree.lengths[child])[states[n + step]]
            states[child] = (chances.cumsum(axis=1)[:, :-1] < rng.random((len(root), 1))).sum(axis=1)
    return np.array([states[leaf] for leaf in range(n)], np.uint8)


def random_codes(rng, tree, n_columns, model=MODELS[0], gaps=0.1):
    codes = evolve(rng, tree, model, rng.choice(20, n_columns, p=model.frequencies))
    codes[rng.random(codes.shape) < gaps] = GAP
    return codes


def family_of(sequence, n=30, seed=0):
    """An alignment of `sequence` and simulated relatives."""
    rng, query = np.random.default_rng(seed), encode(sequence)
    relatives = evolve(rng, random_tree(rng, n - 1, 0.15), MODELS[1], query % GAP)
    return Alignment(("query", *(f"relative{k}" for k in range(1, n))), np.vstack([query, relatives]))
