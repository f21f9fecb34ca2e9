"""A chain's scores along its sequence, after figure 5 of the paper."""

from typing import TYPE_CHECKING

import numpy as np

from ppiscale.bindml.predict import Prediction
from ppiscale.bindml.site import Site
from ppiscale.errors import PpiscaleError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, FADED, PERMANENT, TRANSIENT = "#222222", "#c4c4c4", "#2166ac", "#b2182b"
PATCH_COLOURS = ("#e66101", "#5e3c99", "#1b9e77")


def plot_scores(site: Site, prediction: Prediction | None, numbers: np.ndarray, title: str) -> Figure:
    """`numbers` label the surface residues. Bars stand at their places in the sequence."""
    try:
        from matplotlib.figure import Figure
        from matplotlib.patches import Patch
    except ImportError as error:
        raise PpiscaleError("a plot needs matplotlib: pip install matplotlib") from error

    places = site.surface.columns
    panels = {"p_site": (site.p_site, np.array([FADED, *PATCH_COLOURS])[site.patch])}
    key = {f"patch {rank}": shade for rank, shade in enumerate(PATCH_COLOURS[: site.patch.max()], 1)}
    if prediction is not None:
        in_site, tl_z = prediction.in_site, prediction.patches.tl_z
        panels["dL Z-score"] = (prediction.patches.dl_z, np.where(in_site, INK, FADED))
        panels["tL Z-score"] = (tl_z, np.where(in_site, np.where(tl_z >= 0, PERMANENT, TRANSIENT), FADED))
        key |= {"the paper's site": INK, "permanent": PERMANENT, "transient": TRANSIENT}
    figure = Figure(figsize=(11, 1.4 + 1.7 * len(panels)), layout="constrained")
    figure.suptitle(title, parse_math=False)
    axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for panel, (label, (values, colours)) in zip(axes, panels.items(), strict=True):
        panel.bar(places, values, width=0.9, color=colours)
        panel.set_ylabel(label)
        panel.spines[["top", "right"]].set_visible(False)
    ticks = np.linspace(0, len(places) - 1, 12).astype(int)
    axes[-1].set_xticks(places[ticks], [str(number) for number in numbers[ticks]])
    axes[-1].set_xlabel("Surface residue")
    handles = [Patch(color=shade, label=label) for label, shade in key.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(key), frameon=False)
    return figure
