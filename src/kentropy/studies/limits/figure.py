"""The scores between their two limits, and the tangent against its closed form."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREY,
    is_narrow,
    letter_panels,
    new_panels,
    shared_legend,
)

_SCALE_LABEL = r"$\ell$ / median distance"
_ERRORS = {
    "medoid_error": "To $k$-medoids",
    "energy_error": "To energy",
    "kl_error": "To KL",
}
# Errors below this are rounding, or exactly zero, which a log axis cannot show.
_FLOOR = 1e-16


def draw(limits: pd.DataFrame, limits_tangent: pd.DataFrame) -> Figure:
    figure, panels = new_panels(6, narrow_row_height=1.55)
    between, *errors, count, tangent = panels
    inputs = limits.groupby(["source", "dataset"], sort=False)
    _between(between, next(iter(inputs))[1])
    for axes, (column, title) in zip(errors, _ERRORS.items(), strict=True):
        _spread(axes, limits, "relative_scale", column)
        axes.set(title=title, xlabel=_SCALE_LABEL, ylabel="Relative error")
    _spread(count, limits, "relative_scale", "effective_count")
    count.set(title="From $N$ to 1", xlabel=_SCALE_LABEL, ylabel="Effective count")
    _spread(tangent, limits_tangent, "step", "error")
    tangent.set(title="Tangent $C_K$", xlabel="Step", ylabel="Error")
    for axes in panels:
        if axes is not tangent:
            axes.set_xticks([1e-8, 1, 1e8] if is_narrow() else [1e-10, 1e-5, 1, 1e5, 1e10])
        axes.minorticks_off()
    letter_panels(panels)
    labels = [f"Median of {len(inputs)} inputs", "Their whole range"]
    shared_legend(figure, [*count.lines, *count.collections], labels)
    return figure


def _spread(axes: Axes, rows: pd.DataFrame, x: str, y: str) -> None:
    """The inputs' own curves would hide one another."""
    values = rows[y].clip(_FLOOR).groupby(rows[x]).agg(["min", "median", "max"])
    axes.fill_between(values.index, values["min"], values["max"], color=BLUE, alpha=0.25, linewidth=0)
    axes.loglog(values["median"], color=BLUE)


def _between(axes: Axes, rows: pd.DataFrame) -> None:
    axes.semilogx(rows.relative_scale, rows.scaled_divergence, color=BLACK)
    for column, label, x, side in (
        ("nearest_atom_distance", "$k$-medoids", 1, "right"),
        ("energy_distance", "energy", 0.02, "left"),
    ):
        level = rows[column].iloc[0]
        axes.axhline(level, color=GREY, linestyle="--", linewidth=0.8)
        axes.text(x, level, label, transform=axes.get_yaxis_transform(), ha=side, va="bottom", size="small")
    axes.set(title="Two limits", xlabel=_SCALE_LABEL, ylabel=r"$\ell D_K$")
    axes.set_ylim(0, 1.2 * rows.scaled_divergence.max())
