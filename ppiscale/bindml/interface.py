"""What one chain's scores say of its side of a known interface."""

import numpy as np

from ppiscale.bindml.features import extreme_patches
from ppiscale.bindml.predict import Prediction, type_probability
from ppiscale.models.logistic import LogisticModel

CORE_BURIAL = 0.5


def side_evolution(
    prediction: Prediction,
    columns: np.ndarray,
    buried: np.ndarray,
    free: np.ndarray,
    known_type: LogisticModel,
) -> dict[str, float] | None:
    """The interface's residues come as places in the sequence, with their buried and free areas.

    NaN marks what cannot be computed. None if no surface residue is among them.
    """
    surface = prediction.surface
    _, members, listed = np.intersect1d(surface.columns, columns, return_indices=True)
    if not len(members):
        return None
    inside = np.zeros(len(surface), bool)
    inside[members] = True
    core = members[buried[listed] >= CORE_BURIAL * free[listed]]
    contrast = np.nan
    if len(core) and not inside.all():
        contrast = prediction.conservation[core].mean() - prediction.conservation[~inside].mean()
    log_odds, tl_z = prediction.site.log_odds, prediction.patches.tl_z
    return {
        "mean_dl_z": prediction.patches.dl_z[members].mean(),
        "mean_tl_z": tl_z[members].mean(),
        "mean_p_site": prediction.site.p_site[members].mean(),
        "site_contrast": np.average(log_odds[members], weights=buried[listed]) - log_odds.mean(),
        "core_conservation": contrast,
        "core_conservation_z": contrast * np.sqrt(len(core)),
        "p_permanent_tl": type_probability(known_type, extreme_patches(surface, tl_z, inside)) or np.nan,
    }
