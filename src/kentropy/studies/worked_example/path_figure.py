"""The worked example's supports and weights against the scale."""

import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import BLUE, MARKERS, VERMILION, letter_panels, new_figure

_COMPACT = {"columnspacing": 0.8, "handlelength": 1.2, "handletextpad": 0.3}


def draw(worked_example_path: pd.DataFrame, worked_example_points: pd.DataFrame) -> Figure:
    figure, (spread, support, weights) = new_figure(1, 3, height=2.6, sharex=True)
    path = worked_example_path.sort_values(["scale", "x"])
    diverse, coreset = path[path["set"] == "diverse"], path[path["set"] == "coreset"]
    for axes in (spread, support):
        for x in worked_example_points.x[worked_example_points["set"] == "sample"]:
            axes.axhline(x, color="0.88", linewidth=0.5, zorder=0)
    spread.scatter(diverse.scale, diverse.x, 12, BLUE, linewidths=0)
    support.scatter(coreset.scale, coreset.x, 50 * coreset.weight, VERMILION, linewidths=0)
    for rank, atom in coreset.groupby(coreset.groupby("scale").cumcount()):
        marker = MARKERS[rank % len(MARKERS)]
        weights.plot(atom.scale, atom.weight, marker=marker, markersize=2.5, label=rank + 1)
    spread.set(title="Diverse set", ylabel="$x$", xscale="log")
    support.set(title="Coreset support", ylabel="$x$")
    weights.set(title="Coreset weights", ylabel="Weight", ylim=(0, None))
    weights.legend(title="Point, from lowest $x$", title_fontsize=7, ncols=4, loc="lower center", **_COMPACT)
    for axes in (spread, support, weights):
        axes.set_xlabel(r"Scale $\ell$")
    letter_panels(figure.axes)
    return figure
