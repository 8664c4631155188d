"""The worked example's selections against the scale."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, LogLocator, NullFormatter

from kentropy.figures.style import (
    BLUE,
    VERMILION,
    letter_panels,
    new_panels,
    note_below,
)

_SETS = {"diverse": ("Diverse set", BLUE), "coreset": ("Coreset", VERMILION)}
_AREA_OF_ALL_MASS = 50


def draw(worked_example_path: pd.DataFrame, worked_example_points: pd.DataFrame) -> Figure:
    sets = dict(list(worked_example_path.groupby("set", sort=False)))
    weights = sets["coreset"].pivot(index="scale", columns="x", values="weight")
    # A coreset whose points never change is a sentence, not a panel.
    is_fixed = weights.notna().all(axis=None)
    names = ["diverse"] if is_fixed else list(_SETS)
    figure, panels = new_panels(len(names), row_height=2.6, narrow_columns=1, narrow_row_height=2.1)
    for axes, name in zip(panels, names, strict=True):
        (title, colour), points = _SETS[name], sets[name]
        for x in worked_example_points.x[worked_example_points["set"] == "sample"]:
            axes.axhline(x, color="0.88", linewidth=0.5, zorder=0)
        axes.scatter(points.scale, points.x, _AREA_OF_ALL_MASS * points.weight, colour, linewidths=0)
        axes.set(title=title, xscale="log", xlabel=r"Scale $\ell$", ylabel="$x$")
        decades = np.log10(points.scale.max() / points.scale.min())
        axes.xaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5) if decades < 2 else (1,)), major_formatter="{x:g}"
        )
        axes.xaxis.set_minor_formatter(NullFormatter())
    letter_panels(panels)
    if is_fixed:
        support = ", ".join(Formatter.fix_minus(f"{x:g}") for x in weights.columns)
        moved = (weights.max() - weights.min()).max()
        note_below(
            figure,
            f"The coreset is {{{support}}} at every scale, and its weights vary by {moved:.3f} at most.",
        )
    return figure
