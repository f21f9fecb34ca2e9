"""The paper's scores: each patch's likelihood under the four models, and their differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppiscale.bindml.alignment import GAP
from ppiscale.bindml.likelihood import (
    column_log_likelihoods,
    expected_rates,
    log_likelihoods_by_rate,
    mix_rates,
)
from ppiscale.bindml.parameters import Trees
from ppiscale.bindml.substitution import NPERM, NTRAN, PERM, TRAN, SubstitutionModel
from ppiscale.bindml.surface import Surface, z_scores
from ppiscale.bindml.trees import build_tree


@dataclass(frozen=True)
class ColumnScores:
    """What one tree of the whole alignment says of each column. It holds for every copy of a sequence."""

    log_likelihoods: np.ndarray  # (4, columns), in the order of MODEL_NAMES
    rates: np.ndarray  # (columns,)


@dataclass(frozen=True)
class PatchScores:
    log_likelihoods: np.ndarray  # (4, surface residues), of the patch around each

    @property
    def dl(self) -> np.ndarray:
        """Equation 4, which the paper uses to predict sites. Low values are like an interface."""
        return self.log_likelihoods[NPERM] - self.log_likelihoods[PERM]

    @property
    def dl_transient(self) -> np.ndarray:
        """Equation 5."""
        return self.log_likelihoods[NTRAN] - self.log_likelihoods[TRAN]

    @property
    def tl(self) -> np.ndarray:
        """Equation 6. High values are like a permanent interface."""
        return self.log_likelihoods[PERM] - self.log_likelihoods[TRAN]

    @cached_property
    def dl_z(self) -> np.ndarray:
        return z_scores(self.dl)

    @cached_property
    def tl_z(self) -> np.ndarray:
        return z_scores(self.tl)


def score_columns(codes: np.ndarray, models: Sequence[SubstitutionModel]) -> ColumnScores:
    tree = build_tree(codes, models[NPERM])
    by_rate = [log_likelihoods_by_rate(codes, tree, model) for model in models]
    return ColumnScores(np.array([mix_rates(one) for one in by_rate]), expected_rates(by_rate[NPERM]))


def score_patches(
    surface: Surface,
    codes: np.ndarray,
    columns: ColumnScores,
    models: Sequence[SubstitutionModel],
    trees: Trees,
) -> PatchScores:
    if trees == "chain":
        # On one tree, columns are independent, so a patch's log-likelihood is the sum of its columns'.
        return PatchScores((surface.patches @ columns.log_likelihoods[:, surface.columns].T).T)
    patches = patch_alignments(surface, codes)
    return PatchScores(
        np.array([[own_tree_log_likelihood(patch, model) for patch in patches] for model in models])
    )


def patch_alignments(surface: Surface, codes: np.ndarray) -> list[np.ndarray]:
    """Each patch's columns, without the sequences that have none of them. A tree needs two rows."""
    patches = []
    for members in np.split(surface.patches.indices, surface.patches.indptr[1:-1]):
        patch = codes[:, surface.columns[members]]
        present = (patch != GAP).any(axis=1)
        patches.append(patch[present] if present.sum() >= 2 else patch[:2])
    return patches


def own_tree_log_likelihood(patch: np.ndarray, model: SubstitutionModel) -> float:
    """Equations 1 and 2."""
    return float(column_log_likelihoods(patch, build_tree(patch, model), model).sum())
