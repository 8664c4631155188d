"""The scores between their two limits, and the tangent against its closed form."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import BLACK, BLUE, MARKERS, PALETTE, letter_panels, literal, new_figure

_SCALE_LABEL = r"$\ell$ / median distance"
_ERRORS = {
    "medoid_error": r"$\ell D_K$ to $k$-medoids",
    "energy_error": r"$\ell D_K$ to energy",
    "kl_error": "$D_K$ to KL",
}
# Errors below this are rounding, or exactly zero, which a log axis cannot show.
_FLOOR = 1e-16


def draw(limits: pd.DataFrame, limits_tangent: pd.DataFrame) -> Figure:
    figure, grid = new_figure(2, 3, height=4.5)
    between, *errors, count, tangent = grid.flat
    inputs = list(limits.groupby(["source", "dataset"], sort=False))
    tangents = limits_tangent.groupby(["source", "dataset"])
    _between(between, inputs[0][1])
    for (key, rows), colour, marker in zip(inputs, cycle(PALETTE), cycle(MARKERS)):
        style = {"color": colour, "marker": marker, "markevery": 4, "markersize": 2.5, "linewidth": 0.9}
        for axes, column in zip(errors, _ERRORS, strict=True):
            axes.loglog(rows.relative_scale, rows[column].clip(_FLOOR), **style)
        count.loglog(rows.relative_scale, rows.effective_count, label=literal(key[1]), **style)
        steps = tangents.get_group(key)
        tangent.loglog(steps.step, steps.error.clip(_FLOOR), **style)
    for axes, title in zip(errors, _ERRORS.values(), strict=True):
        axes.set(title=title, xlabel=_SCALE_LABEL, ylabel="Relative error")
    count.set(title="From $N$ to 1", xlabel=_SCALE_LABEL, ylabel="Effective count", xlim=(1e-5, 1e3))
    tangent.set(title="$C_K$ as a tangent", xlabel="Finite-difference step", ylabel="Error")
    letter_panels(grid.flat)
    figure.legend(
        count.lines, [line.get_label() for line in count.lines], loc="outside lower center", ncols=5
    )
    return figure


def _between(axes: Axes, rows: pd.DataFrame) -> None:
    axes.semilogx(rows.relative_scale, rows.scaled_divergence, color=BLUE)
    for column, label, x, side in (
        ("nearest_atom_distance", "$k$-medoids cost", 1, "right"),
        ("energy_distance", "energy distance", 0.02, "left"),
    ):
        level = rows[column].iloc[0]
        axes.axhline(level, color=BLACK, linestyle="--", linewidth=0.8)
        axes.text(x, level, label, transform=axes.get_yaxis_transform(), ha=side, va="bottom", fontsize=7)
    axes.set(title="Between two limits", xlabel=_SCALE_LABEL, ylabel=r"$\ell D_K$", xlim=(1e-5, 1e4))
    axes.set_ylim(0, 1.15 * rows.scaled_divergence.max())
