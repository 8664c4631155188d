"""The comparison: each method's distance from the reference on each measure, and one measure against N."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from kentropy.figures.style import (
    BLACK,
    BLUE,
    ORANGE,
    display_name,
    is_narrow,
    letter_panels,
    literal,
    method_styles,
    new_panels,
    notice,
    shared_legend,
)
from kentropy.studies.comparison.measures import MEASURES, measures_in
from kentropy.studies.intervals import mean_and_interval

_WEIGHTS = {"own": ("Own weights", BLUE, "o"), "cells": ("Cell masses", ORANGE, "s")}
_REFERENCE: dict[str, Any] = {"color": BLACK, "marker": "D", "markerfacecolor": "white", "linestyle": "none"}
_MOST_PANELS = 24


def draw(comparison_summary: pd.DataFrame, setting: str = "default") -> Figure:
    table = comparison_summary[comparison_summary.setting == setting]
    if table.empty:
        return notice(
            "Choosing each method's best ℓ needs a data set with three draws or more."
            if setting == "tuned"
            else "No method was compared."
        )
    measures = list(measures_in(table.measure.unique()))
    methods = list(dict.fromkeys([*table.reference, *sorted(table.method.unique(), key=display_name)]))
    pitch = 0.09 if is_narrow() else 0.15
    height = 0.42 + pitch * len(methods)
    figure, panels = new_panels(
        len(measures), columns=4, row_height=height, narrow_row_height=height, extra_height=0.25, sharey=True
    )
    for axes, measure in zip(panels, measures, strict=True):
        _effects(axes, table[table.measure == measure], methods)
        axes.set_title(_measure_name(measure))
    letter_panels(panels)
    for axes in panels if is_narrow() else ():
        axes.set_title(axes.get_title("left"), size="small", pad=3)
    which = r"best $\ell$" if setting == "tuned" else "default"
    figure.supxlabel(f"Difference from the reference, %: right is better\nEach method at its {which}")
    keys = [
        Line2D([], [], color=colour, marker=marker, label=label)
        for weights, (label, colour, marker) in _WEIGHTS.items()
        if weights in set(table.weights)
    ]
    keys.append(Line2D([], [], **_REFERENCE, label="Reference"))
    shared_legend(figure, keys, [str(key.get_label()) for key in keys])
    return figure


def draw_tuned(comparison_summary: pd.DataFrame) -> Figure:
    return draw(comparison_summary, "tuned")


def _measure_name(measure: str) -> str:
    return MEASURES[measure].label if measure in MEASURES else display_name(measure.rpartition(":")[2])


def _effects(axes: Axes, rows: pd.DataFrame, methods: list[str]) -> None:
    """The table has the reference's lead, so its negative is the method's."""
    axes.axvline(0, color=BLACK, linewidth=0.6)
    axes.plot(0, methods.index(rows.reference.iloc[0]), **_REFERENCE)
    has_both = rows.method.duplicated(keep=False)
    levels = rows.method.map(methods.index) + has_both * np.where(rows.weights == "own", -0.18, 0.18)
    for weights, (_, colour, marker) in _WEIGHTS.items():
        shown = rows[rows.weights == weights]
        axes.hlines(levels[shown.index], -shown.high, -shown.low, colour, linewidth=0.9)
        axes.plot(-shown.lead_percent, levels[shown.index], marker, color=colour, markersize=2.6)
    axes.set_yticks(range(len(methods)), map(display_name, methods))
    axes.set_ylim(len(methods) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelsize="x-small" if is_narrow() else "small")
    axes.grid(axis="y", color="0.92", linewidth=0.5)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.margins(x=0.08)


def draw_curves(comparison: pd.DataFrame) -> Figure:
    """The first measure that has values against N, for each method at its default, with its own weights."""
    runs = comparison[comparison.grid_scale.isna() & (comparison.weights == "own")]
    measure = next((name for name in measures_in(runs.columns) if np.isfinite(runs[name]).any()), None)
    if measure is None:
        return notice("No method was compared.")
    runs = runs[np.isfinite(runs[measure])].assign(axes=runs["axes"].astype(object).fillna(""))
    populations = list(runs.groupby(["family", "axes"], sort=False))
    populations = ([each for each in populations if each[1].draw.nunique() > 1] or populations)[:_MOST_PANELS]
    figure, panels = new_panels(len(populations), extra_height=0.2)
    styles, lines = method_styles(runs.method.unique()), {}
    for axes, ((family, swept), rows) in zip(panels, populations, strict=True):
        is_logarithmic = bool((rows[measure] > 0).all())
        for method, own in rows.groupby("method", sort=False):
            draws = own.groupby(["n", "draw"])[measure].mean()
            curve = mean_and_interval((np.log(draws) if is_logarithmic else draws).groupby("n"), "mean", "")
            curve = np.exp(curve) if is_logarithmic else curve
            if len(curve) == 1:
                axes.vlines(curve.index, curve.low, curve.high, styles[method]["color"], linewidth=0.6)
            axes.fill_between(
                curve.index, curve.low, curve.high, color=styles[method]["color"], alpha=0.12, linewidth=0
            )
            lines[method] = axes.plot(
                curve.index, curve["mean"], **styles[method], linewidth=0.8, markersize=2.8
            )[0]
        axes.set(xscale="log", yscale="log" if is_logarithmic else "linear")
        axes.set_title("\n".join(filter(None, [display_name(family), literal(swept).replace("=", " ")])))
        _label_ticks(axes, np.unique(rows.n))
    letter_panels(panels)
    for axes in panels if is_narrow() else ():
        axes.set_title(axes.get_title("left"), size="small")
    figure.supxlabel("Rows kept, $N$")
    figure.supylabel(_measure_name(measure))
    shared_legend(figure, lines.values(), map(display_name, lines))
    return figure


def _label_ticks(axes: Axes, sizes: np.ndarray) -> None:
    shown = sizes[:: 1 + len(sizes) // 8]
    axes.set_xticks(shown, map(str, shown))
    axes.set_xticks([], minor=True)
    low, high = axes.get_ylim()
    if axes.get_yscale() == "log":
        if high < 100 * low:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 5 * low else MaxNLocator(4))
            axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
