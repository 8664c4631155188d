"""The effective count and the divergence of every method, over two axes of the grid, one panel a data set."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from kentropy.figures.style import (
    display_name,
    letter_panels,
    method_styles,
    new_panels,
    shared_legend,
)
from kentropy.runtime.errors import InputError
from kentropy.studies.grid.labels import axis_label, data_axes, method_axes, populations, setting, value_label

# About so many characters of tick labels, and of a title, fit across a panel.
_TICK_ROOM, _TITLE_ROOM = 52, 48


def draw_effective_count(grid_summary: pd.DataFrame, along: str = "n", blocks: str = "grid_scale") -> Figure:
    return _nested(grid_summary, "effective_count", r"$\exp H_K$", along, blocks)


def draw_divergence(grid_summary: pd.DataFrame, along: str = "n", blocks: str = "grid_scale") -> Figure:
    return _nested(grid_summary, "divergence", "$D_K$ (nats)", along, blocks)


def _nested(summary: pd.DataFrame, score: str, label: str, along: str, blocks: str) -> Figure:
    """`along` runs within each of the blocks that lie side by side. Any other axis gives more panels."""
    apart = [*data_axes(summary), "grid_scale", "n"]
    known = [*apart, "draw", *method_axes(summary)]
    if along == blocks or not {along, blocks} <= set(known):
        raise InputError(
            f"grid.figure: along and blocks are two of {', '.join(known)}; not {along}, {blocks}"
        )
    summary = summary.assign(line=_line_names(summary, {along, blocks}))
    styles = method_styles(list(summary.line.unique()))
    parts = list(populations(summary, [column for column in apart if column not in (along, blocks)]))
    figure, panels = new_panels(
        len(parts), columns=2, row_height=1.65, narrow_columns=1, narrow_row_height=1.6
    )
    for axes, (title, rows) in zip(panels, parts, strict=True):
        _panel(axes, rows, score, along, blocks, styles)
        across = axis_label(along, rows)
        if rows[blocks].nunique(dropna=False) > 1:
            across += f", in blocks by {axis_label(blocks, rows)}"
        elif rows[blocks].notna().all():
            title += f", {setting(blocks, rows)}"
        axes.set_title(wrapped(title, _TITLE_ROOM), loc="left")
        axes.set(xlabel=across, ylabel=label)
    letter_panels(panels)
    method_legend(figure, styles)
    return figure


def wrapped(title: str, room: int) -> str:
    """Broken only between its settings, so that no formula is cut."""
    words = " ".join(part.replace(" ", "\0") for part in title.replace(", ", ",\n").split("\n"))
    return textwrap.fill(words, room, break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def method_legend(figure: Figure, styles: dict[str, dict[str, Any]]) -> None:
    shared_legend(figure, [Line2D([], [], **style) for style in styles.values()], map(display_name, styles))


def plain_logarithms(axis: Any, values: pd.Series) -> None:
    """Over less than two decades, a few round ticks as plain numbers."""
    if values.max() < 100 * values.min():
        axis.set_major_locator(
            MaxNLocator(4) if values.max() < 6 * values.min() else LogLocator(subs=(1, 2, 5), numticks=12)
        )
        axis.set_major_formatter("{x:.3g}")
    axis.set_minor_formatter(NullFormatter())


def _line_names(summary: pd.DataFrame, plotted: set[str]) -> pd.Series:
    """A method's label, less an option that is an axis of the figure."""
    if plotted.isdisjoint(options := method_axes(summary)):
        return summary.method
    names = summary.method_family.astype(str)
    for option in (option for option in options if option not in plotted):
        names += summary[option].map(lambda value: "" if pd.isna(value) else f", {value}")
    return names


def _panel(axes: Axes, rows: pd.DataFrame, score: str, along: str, blocks: str, styles: dict) -> None:
    inner, outer = _values(rows[along]), _values(rows[blocks])
    steps = rows[along].map({value: at for at, value in enumerate(inner)}).fillna(len(inner) - 1)
    groups = rows[blocks].map({value: at for at, value in enumerate(outer)}).fillna(len(outer) - 1)
    means = rows.groupby([rows.line, groups, steps], sort=False)[score].mean()
    # Values within rounding of zero, as when N = M, would take the whole axis.
    shown = means.where(np.isfinite(means) & (means > 1e-12 * means[np.isfinite(means)].max()))
    for (line, group), curve in shown.groupby(level=[0, 1], sort=False):
        curve = curve.droplevel([0, 1]).sort_index()
        places = group * len(inner) + curve.index.to_numpy()
        axes.plot(places, curve, markersize=2.8, linewidth=0.9, **styles[line])
        off = places[curve.isna().to_numpy()]
        edge: dict[str, Any] = {
            "transform": axes.get_xaxis_transform(),
            "clip_on": False,
            "fillstyle": "none",
        }
        if len(off):
            axes.plot(off, np.zeros(len(off)), "v", color=styles[line]["color"], **edge)
    if shown.notna().any():
        axes.set_yscale("log")
        plain_logarithms(axes.yaxis, shown)
        # Room for the blocks' names.
        low, high = axes.get_ylim()
        axes.set_ylim(low, high * (high / low) ** 0.14)
    _mark_blocks(axes, inner, outer)


def _values(column: pd.Series) -> list[Any]:
    """Numbers rise, and texts keep their order. None, the last, stands for rows without a value."""
    values = column.dropna().unique().tolist()
    ordered = sorted(values) if pd.api.types.is_numeric_dtype(column) else values
    return [*ordered, None] if column.isna().any() else ordered


def _mark_blocks(axes: Axes, inner: list[Any], outer: list[Any]) -> None:
    starts = np.arange(len(outer)) * len(inner)
    for start in starts[1::2]:
        axes.axvspan(start - 0.5, start + len(inner) - 0.5, color="0.94", linewidth=0, zorder=0)
    axes.set_xlim(-0.5, len(inner) * len(outer) - 0.5)
    texts, names = ([_text(value) for value in values] for values in (inner, outer))
    step = _stride(texts, len(inner) * len(outer))
    if 2 * step <= len(inner) or step == 1:
        marked, every = [*range(0, len(inner) - step + 1, step)], 1
    else:
        # There is room only for the ends of some blocks.
        marked, every = [0, len(inner) - 1] if step < len(inner) else [0], 1 + -(-step // len(inner))
    ticks = {start + at: texts[at] for start in starts[::every] for at in marked}
    axes.set_xticks(list(ticks), list(ticks.values()))
    top: dict[str, Any] = {
        "transform": axes.get_xaxis_transform(),
        "size": "small",
        "ha": "center",
        "va": "top",
    }
    for start, name in [*zip(starts, names, strict=True)][:: _stride(names, len(outer))]:
        if len(outer) > 1:
            axes.text(start + (len(inner) - 1) / 2, 0.985, name, **top)


def _stride(texts: list[str], places: int) -> int:
    return -(-places * (max(map(len, texts)) + 1) // _TICK_ROOM)


def _text(value: Any) -> str:
    return "Not set" if value is None else value_label(value)
