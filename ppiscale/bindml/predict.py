"""BindML+ for one chain: its site, the site's type, and what the scores say of a known interface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppiscale.bindml.alignment import GAP, Alignment
from ppiscale.bindml.features import ExtremePatches, extreme_patches
from ppiscale.bindml.fitted import BindmlModels
from ppiscale.bindml.network import SiteNetwork
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.scores import ColumnScores, PatchScores, score_columns, score_patches
from ppiscale.bindml.site import Site, find_site
from ppiscale.bindml.surface import Surface, z_scores
from ppiscale.models.logistic import LogisticModel

MIN_SURFACE = 10  # residues; Z-scores over fewer say nothing
MIN_ALIGNED_SURFACE = 0.25  # the share of the surface whose columns must be deep enough
NO_ALIGNMENT = np.empty((0, 0), np.uint8)


@dataclass(frozen=True)
class Unscored:
    status: str
    message: str


@dataclass(frozen=True)
class Prediction:
    """Arrays have one row for each surface residue."""

    surface: Surface
    codes: np.ndarray  # the alignment
    network: SiteNetwork
    patches: PatchScores
    conservation: np.ndarray  # how slowly the residue evolves, as a Z-score
    in_site: np.ndarray  # the paper's site
    extremes: ExtremePatches | None  # of that site; None if it is empty
    p_permanent: float | None

    @cached_property
    def site(self) -> Site:
        return find_site(self.surface, self.codes, self.network)

    def residue_columns(self) -> dict[str, np.ndarray]:
        members = np.arange(len(self.surface))
        min_patch, max_patch = self.extremes[:2] if self.extremes else (members[:0], members[:0])
        return {
            **self.site.residue_columns(),
            "n_sequences": _column_depths(self.surface, self.codes),
            "conservation": self.conservation,
            "dl": self.patches.dl,
            "dl_z": self.patches.dl_z,
            "dl_transient_z": z_scores(self.patches.dl_transient),
            "tl": self.patches.tl,
            "tl_z": self.patches.tl_z,
            "in_site": self.in_site,
            "in_min_patch": np.isin(members, min_patch),
            "in_max_patch": np.isin(members, max_patch),
        }


class Predictor:
    """Scores the chains of one sequence, which share its alignment and its tree."""

    def __init__(
        self, alignment: Alignment | None, models: BindmlModels, parameters: BindmlParameters
    ) -> None:
        self.alignment, self.models, self.parameters = alignment, models, parameters
        self._columns: ColumnScores | None = None

    def predict(self, surface: Surface) -> Prediction | Unscored:
        codes, models = self.alignment.codes if self.alignment else NO_ALIGNMENT, self.models
        if problem := why_unscored(surface, codes, self.parameters):
            return problem
        columns = self._columns = self._columns or score_columns(codes, models.matrices)
        patches = score_patches(surface, codes, columns, models.matrices, self.parameters.trees)
        if patches.dl.std() < 1e-6:
            return Unscored("too_small", "every patch holds the whole surface, so none stands out")
        in_site = patches.dl_z <= self.parameters.site_threshold
        extremes = extreme_patches(surface, patches.tl_z, in_site)
        return Prediction(
            surface,
            codes,
            models.site,
            patches,
            z_scores(-columns.rates[surface.columns]),
            in_site,
            extremes,
            type_probability(models.predicted_type, extremes),
        )


def why_unscored(surface: Surface, codes: np.ndarray, parameters: BindmlParameters) -> Unscored | None:
    needed = parameters.min_sequences
    if len(surface) < MIN_SURFACE:
        return Unscored("too_small", f"{len(surface)} surface residues, and {MIN_SURFACE} are needed")
    if not len(codes):
        return Unscored("no_alignment", "no alignment was given")
    if len(codes) < needed:
        return Unscored(
            "too_shallow", f"the alignment has {len(codes)} of the {needed} distinct sequences needed"
        )
    if (aligned := (_column_depths(surface, codes) >= needed).mean()) < MIN_ALIGNED_SURFACE:
        return Unscored("too_shallow", f"only {aligned:.0%} of the surface has {needed} aligned sequences")
    return None


def type_probability(model: LogisticModel, extremes: ExtremePatches | None) -> float | None:
    if extremes is None:
        return None
    return float(model.probability({name: np.array(value) for name, value in extremes.features.items()}))


def _column_depths(surface: Surface, codes: np.ndarray) -> np.ndarray:
    return (codes[:, surface.columns] != GAP).sum(axis=0)
