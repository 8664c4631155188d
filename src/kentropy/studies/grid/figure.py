"""Maps of the effective count and of the divergence over ℓ and N, one panel a data set."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from kentropy.figures.style import letter_panels, literal, new_panels

_MAX_PANELS, _MAX_TICKS = 12, 7
_MAX_LABELLED_COLUMNS, _MAX_LABELLED_ROWS = 5, 10
_SCALE_LABELS = {"relative": r"$\ell$ / default scale", "absolute": r"Scale $\ell$"}


def draw_effective_count(grid_summary: pd.DataFrame) -> Figure:
    return _maps(grid_summary, "diverse", "effective_count", r"Effective count, $\exp H_K$")


def draw_divergence(grid_summary: pd.DataFrame) -> Figure:
    return _maps(grid_summary, "coreset", "divergence", "Divergence $D_K$ (nats)")


def _maps(summary: pd.DataFrame, usual_method: str, score: str, label: str) -> Figure:
    method = usual_method if usual_method in set(summary.method) else summary.method.iloc[0]
    cells = summary[summary.method == method]
    names = cells.dataset.unique()
    cells = cells[cells.dataset.isin(names[:_MAX_PANELS])]
    figure, panels = new_panels(min(len(names), _MAX_PANELS))
    norm = _shared_norm(cells[score])
    for axes, (name, part) in zip(panels, cells.groupby("dataset", sort=False), strict=True):
        _heat_map(axes, part.pivot(index="n", columns="grid_scale", values=score), norm)
        axes.set(title=literal(name), xlabel=_SCALE_LABELS[part.scale_unit.iloc[0]], ylabel="$N$")
    letter_panels(panels)
    bar = figure.colorbar(panels[0].collections[0], ax=panels, label=label, aspect=30, pad=0.02)
    bar.set_ticks(LogLocator(subs=(1, 2, 5) if cells[score].max() < 1e4 * cells[score].min() else (1,)))
    bar.ax.yaxis.set_major_formatter("{x:g}")
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    bar.outline.set_visible(False)
    omitted = f" (first {_MAX_PANELS} of {len(names)} data sets)" if len(names) > _MAX_PANELS else ""
    figure.suptitle(f"Method: {literal(method)}{omitted}")
    return figure


def _shared_norm(values: pd.Series) -> LogNorm:
    """Values within rounding of zero, as when N = M, would take the whole colour range."""
    usable = values[np.isfinite(values) & (values > 1e-12 * values.max())]
    low, high = (usable.min(), usable.max()) if len(usable) else (1.0, 1.0)
    return LogNorm(low, high if high > low else 2 * low)


def _heat_map(axes: Axes, values: pd.DataFrame, norm: LogNorm) -> None:
    axes.pcolormesh(values.to_numpy(), norm=norm, rasterized=values.size > 400)
    for axis, ticks in ((axes.xaxis, values.columns), (axes.yaxis, values.index)):
        shown = range(0, len(ticks), -(-len(ticks) // _MAX_TICKS))
        axis.set_ticks([at + 0.5 for at in shown], [_short(ticks[at]) for at in shown])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if len(values.columns) <= _MAX_LABELLED_COLUMNS and len(values) <= _MAX_LABELLED_ROWS:
        for (row, column), value in np.ndenumerate(values.to_numpy()):
            if not np.isnan(value):
                colour = "white" if value > 0 and norm(value) < 0.6 else "black"
                text = f"{value:.3g}" if value >= 0.1 else f"{value:.2g}"
                axes.text(column + 0.5, row + 0.5, text, color=colour, size=6.5, ha="center", va="center")


def _short(value: float) -> str:
    return f"{value:.0f}" if 100 <= value < 1e6 else f"{value:.3g}"
