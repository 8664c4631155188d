"""Maps of the search solvers' shortfall from the exact answer over ℓ and N."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from kentropy.figures.style import (
    is_narrow,
    letter_panels,
    new_panels,
    note_below,
    notice,
    text_colour_on,
)

_JOBS = {"diverse": "diverse sets", "coreset": "coresets", "line": "coresets on a line"}
_METHODS = {"search": "Full search", "fast": "Fast search"}
_PERCENT_RANGE = (0.01, 100.0)
_MOST_LABELLED = 6
_NEARLY_ALL = 0.95


def draw(shortfall_summary: pd.DataFrame) -> Figure:
    parts = dict(list(shortfall_summary.groupby(["job", "method"], sort=False)))
    # A map on which nearly every cell is zero says no more than a sentence.
    short = {key: part for key, part in parts.items() if part.matched.sum() < _NEARLY_ALL * part.runs.sum()}
    matched = _sentence({key: part for key, part in parts.items() if key not in short})
    if not short:
        return notice(matched)
    rows = max(part.n.nunique() for part in short.values())
    height = 0.75 + 0.3 * min(rows, _MOST_LABELLED)
    figure, panels = new_panels(
        len(short), columns=2, row_height=height, narrow_columns=1, narrow_row_height=height, extra_height=0.5
    )
    for axes, ((job, method), part) in zip(panels, short.items(), strict=True):
        _map(axes, part)
        unit = r"$\sigma$" if job == "line" else "default scale"
        axes.set(title=f"{_METHODS[method]}, {_JOBS[job]}", xlabel=rf"$\ell$ / {unit}", ylabel="$N$")
    letter_panels(panels)
    label = "Mean shortfall from the exact score (%)"
    bar: dict[str, Any] = {
        "location": "top",
        "aspect": 30,
        "shrink": 1 if is_narrow() else 0.5,
        "extend": "both",
    }
    figure.colorbar(panels[0].collections[0], ax=panels, label=label, format="%g", **bar)
    note_below(figure, matched)
    return figure


def _sentence(parts: dict[Any, pd.DataFrame]) -> str:
    sentences = []
    for method, name in _METHODS.items():
        if counts := [_matches(job, part) for (job, used), part in parts.items() if used == method]:
            sentences.append(f"{name} matched the exact answer for {', '.join(counts)}.")
    return " ".join(sentences)


def _matches(job: str, part: pd.DataFrame) -> str:
    matched, runs = part.matched.sum(), part.runs.sum()
    if matched == runs:
        return f"{runs:,} {_JOBS[job]}"
    return (
        f"{matched:,} of {runs:,} {_JOBS[job]} (worst miss {100 * part.worst_relative_shortfall.max():.2g}%)"
    )


def _map(axes: Axes, cells: pd.DataFrame) -> None:
    scales, sizes = np.unique(cells.grid_scale), np.unique(cells.n)
    columns, rows = np.searchsorted(scales, cells.grid_scale), np.searchsorted(sizes, cells.n)
    percent, norm = np.full((len(sizes), len(scales)), np.nan), LogNorm(*_PERCENT_RANGE)
    percent[rows, columns] = np.where(cells.matched == cells.runs, 0.0, 100 * cells.mean_relative_shortfall)
    mesh = axes.pcolormesh(np.clip(percent, *_PERCENT_RANGE), norm=norm, edgecolors="white", linewidth=0.5)
    for axis, ticks in ((axes.xaxis, scales), (axes.yaxis, sizes)):
        shown = np.arange(0, len(ticks), -(-len(ticks) // _MOST_LABELLED))
        axis.set_ticks(shown + 0.5, [f"{tick:.3g}" for tick in ticks[shown]])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if max(percent.shape) <= _MOST_LABELLED:
        for row, column, matched, runs in zip(rows, columns, cells.matched, cells.runs, strict=True):
            value = percent[row, column]
            amount = "<0.01" if 0 < value < 0.01 else f"{value:.0f}" if value >= 10 else f"{value:.2g}"
            colour = text_colour_on(mesh.to_rgba(np.clip(value, *_PERCENT_RANGE)))
            text = f"{amount}%\n{matched} of {runs}"
            axes.text(column + 0.5, row + 0.5, text, color=colour, size="small", ha="center", va="center")
