"""The comparison: how far each baseline is from our methods, where we lose, and the scores against N."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from kentropy.figures.style import (
    BLACK,
    BLUE,
    PAGE_WIDTH,
    VERMILION,
    letter_panels,
    literal,
    method_styles,
    new_panels,
    notice,
)
from kentropy.studies.comparison.measures import CELL, MEASURES

_WEIGHTINGS = {"own": ("own weights", -0.17, "white"), "refitted": ("weights refitted to $D_K$", 0.17, None)}


def draw(comparison_intervals: pd.DataFrame, comparison_summary: pd.DataFrame) -> Figure:
    if comparison_summary.empty:
        return notice("No baseline was run.")
    methods = list(comparison_summary.method.unique())
    figure = Figure(figsize=(PAGE_WIDTH, 2.2 + 0.45 * len(methods)), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1, 1.1])[:, 0]
    left, right = top.subplots(1, 2, sharey=True)
    means = comparison_intervals.set_index(["measure", "method", "weights", *CELL])["mean"].sort_index()
    _ratios(left, np.exp(means["entropy"]), "diverse", methods, BLUE)
    left.set(xlabel="Effective count, baseline ÷ diverse (left of 1: we win)")
    left.set_title("Diversity")
    _ratios(right, means["divergence"], "coreset", methods, VERMILION)
    right.set(xscale="log", xlabel="$D_K$, baseline ÷ coreset (right of 1: we win)")
    right.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right.get_xlim()[1] < 300 else (1,)))
    right.xaxis.set_major_formatter("{x:g}")
    right.xaxis.set_minor_formatter(NullFormatter())
    right.set_title("Coresets")
    keys = [
        Line2D([], [], color=VERMILION, marker="o", markerfacecolor=face, label=label)
        for label, _, face in _WEIGHTINGS.values()
    ]
    right.legend(
        handles=keys, loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, columnspacing=1, handlelength=1
    )
    losses = bottom.subplots()
    _losses(losses, comparison_summary, methods)
    letter_panels([left, right, losses])
    return figure


def _ratios(axes: Axes, means: pd.Series, ours: str, methods: list[str], colour: str) -> None:
    """The median over cells, the middle half and the whole range."""
    axes.axvline(1, color=BLACK, linewidth=0.6)
    axes.set_yticks(range(len(methods)), map(literal, methods))
    axes.set_ylim(len(methods) - 0.5, -0.5)
    table = means.where(means > 0).unstack(["method", "weights"])
    paired = "refitted" in table.columns.get_level_values("weights")
    for (method, weights), values in table.items():
        ratios = (values / table.get((ours, "own"), np.nan)).replace(np.inf, np.nan).dropna()
        if method in methods and len(ratios):
            _, offset, face = _WEIGHTINGS[weights]
            level = methods.index(method) + paired * offset
            least, low, middle, high, most = ratios.quantile([0, 0.25, 0.5, 0.75, 1])
            axes.hlines([level] * 2, [least, low], [most, high], colour, linewidths=[0.5, 2])
            axes.plot(middle, level, "o", color=colour, markerfacecolor=face, markersize=4)


def _losses(axes: Axes, summary: pd.DataFrame, methods: list[str]) -> None:
    measures = list(summary.measure.unique())
    shares = summary.assign(share=100 * summary.losses / summary.cells).set_index(
        ["method", "measure", "weights"]
    )
    own, refitted = (
        shares.share[shares.index.get_level_values("weights") == weights]
        .droplevel("weights")
        .unstack()
        .reindex(index=methods, columns=measures)
        .to_numpy()
        for weights in _WEIGHTINGS
    )
    worst = np.fmax(own, refitted)
    axes.pcolormesh(worst, cmap="Purples", vmin=0, vmax=100, edgecolors="white", linewidth=1)
    for (row, column), share in np.ndenumerate(worst):
        text = " / ".join(f"{x:.0f}" for x in (own[row, column], refitted[row, column]) if not np.isnan(x))
        colour = "white" if share > 55 else BLACK
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", fontsize=7, color=colour)
    labels = [MEASURES[name].label.replace(" ", "\n") for name in measures]
    axes.set_xticks(np.arange(len(measures)) + 0.5, labels)
    axes.set_yticks(np.arange(len(methods)) + 0.5, map(literal, methods))
    for label, name in zip(axes.get_xticklabels(), measures, strict=True):
        label.set_color(BLUE if MEASURES[name].ours == "diverse" else VERMILION)
    axes.axvline(sum(MEASURES[name].ours == "diverse" for name in measures), color=BLACK, linewidth=0.8)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("Where we lose: % of cells in which the baseline is ahead (own / refitted weights)")
    axes.set_xlabel("Against diverse (left of the line) or coreset (right)")


def draw_curves(comparison_intervals: pd.DataFrame) -> Figure:
    """D_K against N at the middle ℓ, with intervals over seeds."""
    table = comparison_intervals[(comparison_intervals.measure == "divergence")]
    table = table[(table.weights == "refitted") | (table.method == "coreset")]
    styles = method_styles(table.method.unique())
    figure, panels = new_panels(table.dataset.nunique())
    lines = {}
    for axes, (dataset, cells) in zip(panels, table.groupby("dataset", sort=False), strict=True):
        scales = np.sort(cells.grid_scale.unique())
        cells = cells[cells.grid_scale == scales[len(scales) // 2]]
        for place, (method, curve) in enumerate(cells.groupby("method", sort=False)):
            sizes = curve.n * 1.02 ** (place - len(styles) / 2)
            axes.vlines(sizes, curve.low, curve.high, styles[method]["color"], linewidth=0.5)
            width, layer = (1.6, 3) if method == "coreset" else (0.7, 2)
            lines[method] = axes.plot(sizes, curve["mean"], **styles[method], linewidth=width, zorder=layer)[
                0
            ]
        finite = cells["mean"][np.isfinite(cells["mean"])]
        if len(finite) and finite.min() > 0:
            axes.set(yscale="log", ylim=(finite.min() / 1.3, finite.max() * 1.3))
            axes.yaxis.set_minor_formatter(NullFormatter())
        axes.set(xscale="log", title=rf"{literal(dataset)}, grid $\ell$ = {cells.grid_scale.iloc[0]:g}")
        axes.set_xticks(np.unique(cells.n)[:: 1 + cells.n.nunique() // 8])
        axes.set_xticks([], minor=True)
        axes.xaxis.set_major_formatter(ScalarFormatter())
        axes.set(xlabel="$N$")
    letter_panels(panels)
    figure.supylabel("$D_K$, with weights refitted")
    columns = 5 if len(panels) > 1 else 2
    figure.legend(lines.values(), map(literal, lines), loc="outside upper center", ncols=columns)
    return figure
