"""The image of a typical set, the image's own typical set, and kernel typicality, under three maps."""

import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    VERMILION,
    display_name,
    is_narrow,
    letter_panels,
    new_figure,
    shared_legend,
)

# By whether a row is typical before the map and after it.
_GROUPS = {
    (1, 1): ("typical before and after", "0.75", "."),
    (0, 0): ("typical in neither", "0.2", "."),
    (1, 0): ("typical before only", VERMILION, "x"),
    (0, 1): ("typical after only", BLUE, "+"),
}


def draw(typical_meanings: pd.DataFrame, typical_meanings_points: pd.DataFrame) -> Figure:
    if is_narrow():
        figure, grid = new_figure(len(typical_meanings), 2, height=5.7)
        grid = grid.T
    else:
        figure, grid = new_figure(2, len(typical_meanings), height=4.3, height_ratios=[1.15, 1])
    for (above, below), summary in zip(grid.T, typical_meanings.itertuples(), strict=True):
        points = typical_meanings_points[typical_meanings_points["map"] == summary.map]
        for (before, after), (label, colour, marker) in _GROUPS.items():
            part = points[(points.typical_before == before) & (points.typical_after == after)]
            above.scatter(
                part.x, part.y, 5 if is_narrow() else 10, colour, marker=marker, linewidths=0.7, label=label
            )
        facts = f"mass {summary.image_mass:.2f}\n{summary.verdicts_changed:.0%} reclassified"
        above.set(title=f"{display_name(summary.map)}\n{facts}", xlabel="$y_1$", ylabel="$y_2$")
        below.axline((0.1, 0.1), slope=1, color=GREY, linewidth=0.6, zorder=0)
        below.scatter(points.kernel_before, points.kernel_fresh, 2, ORANGE, label="fresh kernel")
        below.scatter(points.kernel_before, points.kernel_transported, 2, GREEN, label="transported kernel")
        below.set(title=display_name(summary.map), xlabel=r"Typicality $\tau$ before", ylabel=r"$\tau$ after")
    letter_panels(grid.flat)
    shared_legend(figure, *grid[0, 0].get_legend_handles_labels(), markerscale=2, handlelength=1)
    marks, labels = grid[1, 0].get_legend_handles_labels()
    shared_legend(figure, marks, labels, "lower", markerscale=3)
    return figure
