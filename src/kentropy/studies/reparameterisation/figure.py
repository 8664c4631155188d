"""What changes when the data is mapped: nothing if the kernel goes with it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREEN,
    VERMILION,
    blank_figure,
    display_name,
    is_narrow,
    letter_panels,
    shared_legend,
)

_ROWS = {
    "original": ("On $x$", BLACK),
    "transported": ("On $x^3 + x$,\ntransported kernel", BLUE),
    "fresh": ("On $x^3 + x$,\nfresh kernel", VERMILION),
}
_PANELS = {"entropy_change": "$H_K$", "divergence_change": "$D_K$", "weight_moved": "Weights"}
_FLOOR = 1e-16


def draw(reparameterisation: pd.DataFrame, reparameterisation_points: pd.DataFrame) -> Figure:
    heights = [1.6, 3.5 if is_narrow() else 2.2]
    figure = blank_figure(sum(heights))
    above, below = figure.subfigures(2, height_ratios=heights, squeeze=False).flat
    _example(above.subplots(), reparameterisation_points)
    *panels, kde = below.subplots(*((2, 2) if is_narrow() else (1, 4)), sharex=True, sharey=True).flat
    for axes, (column, name) in zip(panels, _PANELS.items(), strict=True):
        _strip(axes, reparameterisation, f"transported_{column}", BLUE, "o", "Transported kernel")
        _strip(axes, reparameterisation, f"fresh_{column}", VERMILION, "x", "Fresh Laplace kernel")
        axes.set(title=name, xlabel="Change")
    _strip(kde, reparameterisation, "kde_change", GREEN, "+", "Refitted KDE")
    maps = reparameterisation["map"].unique()
    kde.set(xscale="log", title="Log-density", xlabel="Change", ylim=(len(maps) - 0.5, -0.5))
    kde.set_xticks([_FLOOR, 1e-8, 1], [r"$\leq 10^{-16}$", "$10^{-8}$", "1"])
    kde.set_yticks(range(len(maps)), map(display_name, maps))
    for axes in below.axes:
        axes.label_outer()
    marks = [*panels[0].collections, *kde.collections]
    shared_legend(figure, marks, [str(mark.get_label()) for mark in marks], "lower")
    letter_panels([*above.axes, *below.axes])
    return figure


def _strip(axes: Axes, results: pd.DataFrame, column: str, colour: str, marker: str, label: str) -> None:
    """A mark for each input, set a little apart within its map's row."""
    inputs = results.groupby(["source", "dataset"], sort=False).ngroup()
    heights = pd.factorize(results["map"])[0] + np.interp(inputs, [0, inputs.max()], [-0.22, 0.22])
    axes.scatter(results[column].clip(_FLOOR), heights, 9, colour, marker=marker, linewidths=0.7, label=label)


def _example(axes: Axes, points: pd.DataFrame) -> None:
    for level, (name, (_, colour)) in enumerate(_ROWS.items()):
        rows = points[points.kernel == name]
        axes.scatter(rows.x, [level] * len(rows), 4, "0.7", linewidths=0)
        axes.scatter(
            rows.x, [level] * len(rows), (200 if is_narrow() else 400) * rows.weight, colour, linewidths=0
        )
    axes.set_yticks(range(len(_ROWS)), [label for label, _ in _ROWS.values()])
    axes.set(
        title=r"The coreset at $\ell$ = 0.3",
        xlabel="Original coordinate $x$",
        ylim=(2.5, -0.5),
    )
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
