"""Learning curves, and each strategy's gain over random choice."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from kentropy.figures.style import (
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    display_name,
    is_narrow,
    letter_panels,
    new_figure,
    note_below,
    shared_legend,
)

_LOOKS = {
    "jsd": (VERMILION, "s"),
    "vote-entropy": (GREEN, "^"),
    "diverse-batch": (BLUE, "o"),
    "random": (GREY, "x"),
}
_TITLES = {"f1": "F1", "gain": "Gain"}
_QUANTITIES = {"f1": "Entity F1", "gain": "F1 over random"}


def draw(active_learning_curves: pd.DataFrame, active_learning_corpus: pd.DataFrame) -> Figure:
    costs = list(active_learning_curves.groupby("cost", sort=False))
    height = 3.2 if is_narrow() else 4.3
    figure, grid = new_figure(2, len(costs), height=height, sharex="col", sharey="row", squeeze=False)
    for column, (cost, curves) in zip(grid.T, costs, strict=True):
        for axes, quantity in zip(column, _QUANTITIES, strict=True):
            _draw_curves(axes, curves, quantity)
            axes.set_title(f"By {cost}" if is_narrow() else f"{_TITLES[quantity]}, by {cost}")
        column[-1].set_xlabel(f"{cost.capitalize()} labelled")
        ticks = MaxNLocator(3 if is_narrow() else 6, integer=True, steps=[1, 2, 4, 5, 10])
        column[-1].xaxis.set(major_locator=ticks, major_formatter=StrMethodFormatter("{x:,.0f}"))
    for axes, label in zip(grid[:, 0], _QUANTITIES.values(), strict=True):
        axes.set_ylabel(label)
    letter_panels(grid.flat)
    figure.align_ylabels()
    shared_legend(figure, *grid[0, 0].get_legend_handles_labels())
    corpus = active_learning_corpus.iloc[0]
    kind = "generated documents, not real text" if corpus.generated else "documents"
    note_below(figure, f"The corpus is {corpus.documents:,} {kind}.")
    return figure


def _draw_curves(axes: Axes, curves: pd.DataFrame, quantity: str) -> None:
    # Only the bars are set apart: moving a rising curve sideways would look like a change in F1.
    spacing = 0.008 * (curves.labelled.max() - curves.labelled.min())
    for place, (strategy, (colour, marker)) in enumerate(_LOOKS.items()):
        curve = curves[curves.strategy == strategy]
        if strategy == "random" and quantity == "gain":
            axes.axhline(0, color=colour, zorder=0)
            continue
        positions = curve.labelled + spacing * (place - (len(_LOOKS) - 1) / 2)
        axes.plot(curve.labelled, curve[quantity], color=colour, marker=marker, label=display_name(strategy))
        axes.vlines(positions, curve[f"{quantity}_low"], curve[f"{quantity}_high"], colour, linewidth=0.6)
