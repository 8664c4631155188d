"""Learning curves, and each strategy's gain over random choice."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from kentropy.figures.style import BLUE, GREEN, GREY, VERMILION, letter_panels, new_figure

_LOOKS = {
    "jsd": ("JSD", VERMILION, "s"),
    "vote-entropy": ("Vote entropy", GREEN, "^"),
    "diverse-batch": ("JSD, diverse batch", BLUE, "o"),
    "random": ("Random", GREY, "x"),
}
_TITLES = {"f1": "Learning curves", "gain": "Against random choice"}
_QUANTITIES = {"f1": "Entity F1", "gain": "Gain in F1 over random"}


def draw(active_learning_curves: pd.DataFrame) -> Figure:
    costs = list(active_learning_curves.groupby("cost", sort=False))
    figure, grid = new_figure(2, len(costs), height=4.6, sharex="col", sharey="row", squeeze=False)
    for column, (cost, curves) in zip(grid.T, costs, strict=True):
        for axes, quantity in zip(column, _QUANTITIES, strict=True):
            _draw_curves(axes, curves, quantity)
            axes.set_title(f"{_TITLES[quantity]}, by {cost}")
        column[-1].set_xlabel(f"{cost.capitalize()} labelled")
        column[-1].xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 4, 5, 10]))
        column[-1].xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    for axes, label in zip(grid[:, 0], _QUANTITIES.values(), strict=True):
        axes.set_ylabel(label)
    letter_panels(grid.flat)
    figure.align_ylabels()
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(_LOOKS))
    return figure


def _draw_curves(axes: Axes, curves: pd.DataFrame, quantity: str) -> None:
    # Only the bars are set apart: moving a rising curve sideways would look like a change in F1.
    spacing = 0.008 * (curves.labelled.max() - curves.labelled.min())
    for place, (strategy, (label, colour, marker)) in enumerate(_LOOKS.items()):
        curve = curves[curves.strategy == strategy]
        if strategy == "random" and quantity == "gain":
            axes.axhline(0, color=colour, zorder=0)
            continue
        positions = curve.labelled + spacing * (place - (len(_LOOKS) - 1) / 2)
        axes.plot(curve.labelled, curve[quantity], color=colour, marker=marker, label=label)
        axes.vlines(positions, curve[f"{quantity}_low"], curve[f"{quantity}_high"], colour, linewidth=0.6)
