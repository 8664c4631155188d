"""Four scores of the same subsets: two cannot tell them apart."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import BLACK, GREEN, GREY, PAGE_WIDTH, letter_panels, method_styles

_TITLES = {
    "shannon_entropy": "Shannon entropy",
    "entropy": "$H_K$",
    "cross_entropy": "Cross-entropy",
    "divergence": "$D_K$",
}
_LABELS = {"sample": "sample", "clump": "a clump", "diverse": "diverse set", "coreset": "coreset's rows"}


def draw(ordinary_scores: pd.DataFrame, ordinary_scores_points: pd.DataFrame) -> Figure:
    styles = method_styles(["diverse", "coreset"]) | {
        "sample": {"color": BLACK, "marker": "."},
        "clump": {"color": GREEN, "marker": "D"},
    }
    figure = Figure(figsize=(PAGE_WIDTH, 3.5), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1, 1.5])[:, 0]
    line = top.subplots()
    for level, name in enumerate(_LABELS):
        positions = ordinary_scores_points.x[ordinary_scores_points.subset == name]
        line.axhline(level, color="0.85", linewidth=0.6)
        line.plot(positions, [level] * len(positions), linestyle="", markersize=5, **styles[name])
    line.set_yticks(range(len(_LABELS)), _LABELS.values())
    line.set(ylim=(len(_LABELS) - 0.5, -0.5), xlabel="$x$")
    line.set_title("Three of the subsets")

    panels = dict(zip(_TITLES, bottom.subplots(1, len(_TITLES), sharex=True), strict=True))
    for column, axes in panels.items():
        infinite = np.isinf(ordinary_scores[column])
        shown = ordinary_scores.assign(value=ordinary_scores[column].mask(infinite, 1.0))
        for name, subsets in shown.groupby("subset"):
            look = {"color": GREY, "marker": ".", "markersize": 2, "zorder": 1}
            look = look if name == "random" else {**styles[name], "markersize": 5}
            axes.plot(subsets.spread, subsets.value, linestyle="", **look)
        if infinite.all():
            axes.set(ylim=(0, 1.07), yticks=[0, 1], yticklabels=["0", "∞"])
        axes.set_ylim(bottom=0)
        axes.set_title(_TITLES[column])
    for column in "shannon_entropy", "entropy":
        panels[column].set_ylim(0, 1.07 * ordinary_scores.shannon_entropy.max())
    panels["shannon_entropy"].set_ylabel("Nats")
    bottom.supxlabel("Standard deviation of the subset")
    letter_panels([line, *panels.values()])
    return figure
