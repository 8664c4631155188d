"""H_K and D_K of subsets that the ordinary scores cannot tell apart."""

import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    GREEN,
    GREY,
    blank_figure,
    is_narrow,
    letter_panels,
    method_styles,
)

_PANELS = {"entropy": ("Entropy", "$H_K$ (nats)"), "divergence": ("Divergence", "$D_K$ (nats)")}
_LABELS = {"sample": "Sample", "clump": "A clump", "diverse": "Diverse set", "coreset": "Coreset's rows"}


def draw(ordinary_scores: pd.DataFrame, ordinary_scores_points: pd.DataFrame) -> Figure:
    styles = method_styles(["diverse", "coreset"]) | {
        "sample": {"color": BLACK, "marker": "."},
        "clump": {"color": GREEN, "marker": "D"},
    }
    figure = blank_figure(3.1 if is_narrow() else 3.7)
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1, 1.5])[:, 0]
    line = top.subplots()
    size = 3 if is_narrow() else 5
    for level, name in enumerate(_LABELS):
        positions = ordinary_scores_points.x[ordinary_scores_points.subset == name]
        line.axhline(level, color="0.85", linewidth=0.6)
        line.plot(positions, [level] * len(positions), linestyle="", markersize=size, **styles[name])
    line.set_yticks(range(len(_LABELS)), _LABELS.values())
    line.set(ylim=(len(_LABELS) - 0.5, -0.5), xlabel="$x$", title="Three of the subsets")

    panels = bottom.subplots(1, len(_PANELS), sharex=True)
    for axes, (column, (title, label)) in zip(panels, _PANELS.items(), strict=True):
        for name, subsets in ordinary_scores.groupby("subset"):
            look = {"color": GREY, "marker": ".", "markersize": 2, "zorder": 1}
            look = look if name == "random" else {**styles[name], "markersize": 5}
            axes.plot(subsets.spread, subsets[column], linestyle="", **look)
        axes.set(title=title, ylabel=label, ylim=(0, None))
    shannon = ordinary_scores.shannon_entropy.max()
    panels[0].axhline(shannon, color=BLACK, linestyle="--", linewidth=0.8)
    panels[0].text(
        0.03, shannon, "Shannon", transform=panels[0].get_yaxis_transform(), va="bottom", size="small"
    )
    panels[0].set_ylim(0, 1.15 * shannon)
    bottom.supxlabel("Standard deviation of the subset")
    letter_panels([line, *panels])
    return figure
