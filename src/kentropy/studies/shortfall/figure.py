"""Maps of the search solvers' shortfall from the exact answer over ℓ and N."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from kentropy.figures.style import letter_panels, new_panels

_TITLES = {
    "diverse": "Diverse set (redundancy)",
    "coreset": "Coreset ($D_K$)",
    "line": "Coreset on a line ($D_K$)",
}
_PERCENT_RANGE = (0.01, 100.0)
_MOST_LABELLED = 6


def draw(shortfall_summary: pd.DataFrame) -> Figure:
    parts = shortfall_summary.groupby(["job", "method"], sort=False)
    figure, panels = new_panels(len(parts), columns=2, row_height=2.4)
    for axes, ((job, method), part) in zip(panels, parts, strict=True):
        _map(axes, part)
        unit = r"$\sigma$" if job == "line" else "default scale"
        axes.set(title=f'{_TITLES[job]}, "{method}"', xlabel=rf"$\ell$ / {unit}", ylabel="$N$")
    letter_panels(panels)
    label = "Mean shortfall from the exact score (%)"
    figure.colorbar(
        panels[0].collections[0], ax=panels, label=label, aspect=30, pad=0.02, extend="both", format="%g"
    )
    figure.suptitle("Each cell: mean shortfall, and runs that matched the exact answer")
    return figure


def _map(axes: Axes, cells: pd.DataFrame) -> None:
    scales, sizes = np.unique(cells.grid_scale), np.unique(cells.n)
    columns, rows = np.searchsorted(scales, cells.grid_scale), np.searchsorted(sizes, cells.n)
    percent, norm = np.full((len(sizes), len(scales)), np.nan), LogNorm(*_PERCENT_RANGE)
    percent[rows, columns] = np.where(cells.matched == cells.runs, 0.0, 100 * cells.mean_relative_shortfall)
    axes.pcolormesh(
        np.clip(percent, *_PERCENT_RANGE), norm=norm, cmap="YlOrBr", edgecolors="white", linewidth=0.5
    )
    for axis, ticks in ((axes.xaxis, scales), (axes.yaxis, sizes)):
        shown = np.arange(0, len(ticks), -(-len(ticks) // _MOST_LABELLED))
        axis.set_ticks(shown + 0.5, [f"{tick:.3g}" for tick in ticks[shown]])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if max(percent.shape) <= _MOST_LABELLED:
        for row, column, matched, runs in zip(rows, columns, cells.matched, cells.runs, strict=True):
            value = percent[row, column]
            amount = "<0.01" if 0 < value < 0.01 else f"{value:.0f}" if value >= 10 else f"{value:.2g}"
            colour = "white" if value > 5 else "black"
            text = f"{amount}%\n{matched} of {runs}"
            axes.text(column + 0.5, row + 0.5, text, color=colour, size=6.5, ha="center", va="center")
