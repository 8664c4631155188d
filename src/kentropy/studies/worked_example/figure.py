"""The essay's figure: the sample, its diverse set and its coreset on one axis."""

import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import BLACK, BLUE, VERMILION, new_figure

_ROWS = {
    "sample": ("Sample", BLACK),
    "diverse": ("Diverse set\n(highest $H_K$)", BLUE),
    "coreset": ("Coreset\n(lowest $D_K$)", VERMILION),
}
_AREA_OF_ALL_MASS = 600


def draw(worked_example_points: pd.DataFrame) -> Figure:
    figure, axes = new_figure(height=2.3)
    for level, (name, (_, colour)) in enumerate(_ROWS.items()):
        points = worked_example_points[worked_example_points["set"] == name]
        axes.axhline(level, color="0.85", linewidth=0.6, zorder=0)
        axes.scatter(points.x, [level] * len(points), _AREA_OF_ALL_MASS * points.weight, colour, linewidths=0)
        if name != "sample":
            for x, weight in zip(points.x, points.weight, strict=True):
                axes.annotate(f"{weight:.3f}", (x, level), (0, 10), textcoords="offset points", ha="center")
    axes.set_yticks(range(len(_ROWS)), [label for label, _ in _ROWS.values()])
    axes.set(ylim=(2.45, -0.4), xlabel="$x$")
    axes.set_title(rf"Laplace similarity, $\ell$ = {worked_example_points.scale.iloc[0]:g}")
    axes.tick_params(axis="y", length=0, labelsize=8)
    axes.spines["left"].set_visible(False)
    return figure
