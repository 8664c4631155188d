"""The command's figure of each column's distribution, in a subset and in its data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kentropy.figures.style import VERMILION, literal, new_panels
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.tables.view import ColumnView

_DATA: dict[str, Any] = {"color": "#B8B8B8", "linewidth": 2.6}
_SUBSET: dict[str, Any] = {"color": VERMILION, "linewidth": 0.9}
_MOST_LABELS, _MOST_STEPS = 8, 1000


def draw_distributions(
    columns: Sequence[ColumnView],
    masses: Floats,
    indices: Indices,
    weights: Floats,
    name: str,
    total: int,
    rows: int,
) -> Figure:
    """`columns` are the first of `total`, and `name` is what the legend calls the subset."""
    figure, panels = new_panels(len(columns), columns=4, row_height=1.5 if len(columns) > 4 else 2.3)
    chosen = tally(indices, weights, len(masses))
    for axes, column in zip(panels, columns, strict=True):
        filled = np.ones(len(masses), bool) if column.blank is None else ~column.blank
        title = _clipped(column.name, 24)
        if column.blank is not None:
            title += f"\nblank {masses[~filled].sum():.1%}; picks {chosen[~filled].sum():.1%}"
        axes.set_title(title, fontsize=6.5)
        if column.labels is None:
            _cumulative(axes, column.values[filled], masses[filled], chosen[filled])
        else:
            _shares(axes, column.values[filled], column.labels, masses[filled], chosen[filled])
    shown = "" if len(columns) == total else f"; {len(columns)} of {total} columns"
    figure.legend(
        [Line2D([], [], **_DATA), Line2D([], [], **_SUBSET)],
        [f"data, M = {rows:,}", f"{name}, N = {len(indices):,}"],
        loc="outside upper center",
        ncols=2,
    )
    figure.supxlabel(f"Share of rows up to each value, or with each label. Worst match first{shown}")
    return figure


def _cumulative(axes: Axes, values: np.ndarray, masses: Floats, chosen: Floats) -> None:
    order = np.argsort(values, kind="stable")
    for amounts, look in ((masses, _DATA), (chosen, _SUBSET)):
        if len(rows := order[amounts[order] > 0]):
            shares = np.cumsum(amounts[rows]) / amounts[rows].sum()
            steps = np.unique(np.linspace(0, len(rows) - 1, _MOST_STEPS).round().astype(int))
            across = values[np.concatenate([rows[:1], rows[steps], order[-1:]])]
            axes.step(across, [0, *shares[steps], 1], where="post", **look)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if values.dtype.kind == "M":
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=4))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(3))


def _shares(axes: Axes, codes: Indices, labels: list[str], masses: Floats, chosen: Floats) -> None:
    """The commonest labels, and one bar for the rest."""
    shares = np.array([tally(codes, amounts, len(labels)) for amounts in (masses, chosen)])
    order = np.argsort(-shares[0], kind="stable")
    names, shares = [_clipped(labels[code], 12) for code in order], shares[:, order]
    if len(names) > _MOST_LABELS:
        last = _MOST_LABELS - 1
        shares = np.column_stack([shares[:, :last], shares[:, last:].sum(axis=1)])
        names = [*names[:last], f"{len(names) - last} others"]
    places = np.arange(len(names))
    axes.barh(places, shares[0], 0.8, color=_DATA["color"])
    axes.barh(places, shares[1], 0.3, color=VERMILION)
    axes.set_yticks(places, names, fontsize=6)
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _clipped(text: str, most: int) -> str:
    text = " ".join(text.split())
    return literal(text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}")
