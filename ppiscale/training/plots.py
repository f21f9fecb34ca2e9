"""ROC curves and distributions of the interface scores."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ppiscale.training.corpus import Arrays
from ppiscale.training.paper_protocol import DIRECTIONS


def save_plots(rows: Arrays, sets: Mapping[str, np.ndarray], log_odds: np.ndarray, out: Path) -> None:
    from matplotlib.figure import Figure

    truth = rows["biological"]
    scores = {"p_biological": log_odds} | {name: sign * rows[name] for name, sign in DIRECTIONS.items()}
    mixed = {name: mask for name, mask in sets.items() if truth[mask].any() and not truth[mask].all()}
    figure = Figure(figsize=(4.5 * len(mixed), 4.5), layout="constrained")
    for axes, (title, mask) in zip(
        figure.subplots(1, len(mixed), squeeze=False)[0], mixed.items(), strict=True
    ):
        for name, score in scores.items():
            scored = mask & ~np.isnan(score)
            ranked = truth[scored][np.argsort(-score[scored])]
            axes.plot((~ranked).cumsum() / (~ranked).sum(), ranked.cumsum() / ranked.sum(), label=name)
        axes.set(title=title, xlabel="crystal contacts called biological", ylabel="recall")
    figure.axes[0].legend()
    figure.savefig(out / "roc.png", dpi=110)

    groups = {
        f"{title}: {kind}": mask & side
        for title, mask in sets.items()
        for kind, side in (("biological", truth), ("crystal", ~truth))
        if (mask & side).any()
    }
    figure = Figure(figsize=(13, 7), layout="constrained")
    for axes, name in zip(figure.subplots(2, 3, sharey=True).flat, DIRECTIONS, strict=True):
        values = [rows[name][mask & ~np.isnan(rows[name])] for mask in groups.values()]
        axes.boxplot(values, orientation="horizontal", showfliers=False)
        axes.set(title=name)
        axes.set_yticks(range(1, len(groups) + 1), list(groups))
    figure.savefig(out / "distributions.png", dpi=110)
