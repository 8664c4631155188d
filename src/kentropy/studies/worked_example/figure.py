"""The essay's figure: the sample, its diverse set and its coreset on one axis."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    VERMILION,
    is_narrow,
    new_figure,
)

_ROWS = {
    "sample": ("Sample", BLACK),
    "diverse": ("Diverse set\n(highest $H_K$)", BLUE),
    "coreset": ("Coreset\n(lowest $D_K$)", VERMILION),
}
_AREA_OF_ALL_MASS = 600


def draw(worked_example_points: pd.DataFrame) -> Figure:
    figure, axes = new_figure(height=1.9 if is_narrow() else 2.3)
    area = _AREA_OF_ALL_MASS * (0.45 if is_narrow() else 1)
    for level, (name, (_, colour)) in enumerate(_ROWS.items()):
        points = worked_example_points[worked_example_points["set"] == name]
        axes.axhline(level, color="0.85", linewidth=0.6, zorder=0)
        axes.scatter(points.x, [level] * len(points), area * points.weight, colour, linewidths=0)
        if name != "sample":
            _write_weights(axes, points.sort_values("x"), level)
    axes.set_yticks(range(len(_ROWS)), [label for label, _ in _ROWS.values()])
    axes.set(ylim=(2.6, -0.4), xmargin=0.08, xlabel="$x$")
    axes.set_title(rf"Laplace similarity, $\ell$ = {worked_example_points.scale.iloc[0]:g}")
    axes.tick_params(axis="y", length=0, labelsize="medium")
    axes.spines["left"].set_visible(False)
    return figure


def _write_weights(axes: Axes, points: pd.DataFrame, level: int) -> None:
    """Above each point, or below if its neighbour's is in the way. With no room on either side, none."""
    room, digits, rise = (0.5, 2, 9) if is_narrow() else (0.22, 3, 12)
    last = {rise: -float("inf"), -rise: -float("inf")}
    for x, weight in zip(points.x, points.weight, strict=True):
        if side := next((side for side in last if x - last[side] >= room), None):
            place: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
            axes.annotate(f"{weight:.{digits}f}", (x, level), (0, side), **place)
            last[side] = x
