"""The command's figures: a selection over its data, and a score against N."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from kentropy.figures.style import BLUE, GREY, VERMILION, literal, new_figure
from kentropy.runtime.arrays import Floats, Indices
from kentropy.tables.view import View

_SIZE: dict[str, Any] = {"width": 5.0, "height": 3.8}
_DRAWN_ROWS = 20_000


def draw_picks(
    view: View, indices: Indices, weights: Floats, name: str, masses: Floats | None, rows: int
) -> Figure:
    """`name` is what the legend calls the picks. The view may be a sample of the data's `rows`."""
    figure, axes = new_figure(**_SIZE)
    colour = VERMILION if name == "coreset" else BLUE
    drawn = min(len(view.axes[0][1]), _DRAWN_ROWS) if len(view.axes) > 1 else rows
    labels = f"data, M = {rows:,}" + f" ({drawn:,} drawn)" * (drawn < rows), f"{name}, N = {len(indices):,}"
    draw = _on_a_line if len(view.axes) == 1 else _on_a_plane
    draw(axes, view, indices, weights, masses, colour, labels)
    axes.set_xlabel(_short(view.axes[0][0]))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _on_a_line(
    axes: Axes,
    view: View,
    indices: Indices,
    weights: Floats,
    masses: Floats | None,
    colour: str,
    labels: tuple[str, str],
) -> None:
    """The data's mass in bins, and each pick's weight, on one scale."""
    values = view.axes[0][1]
    masses = np.ones(len(values)) if masses is None else masses
    bins = int(np.clip(np.sqrt(len(values)) * 2, 10, 60))
    axes.hist(values, bins, weights=masses / masses.sum(), color=GREY, alpha=0.5, label=labels[0])
    axes.vlines(values[indices], 0, weights, color=colour, linewidth=0.9)
    axes.plot(values[indices], weights, "o", color=colour, markersize=4.5, label=labels[1])
    axes.set_ylabel("Share of the data in a bin; weight of a pick")


def _on_a_plane(
    axes: Axes,
    view: View,
    indices: Indices,
    weights: Floats,
    masses: Floats | None,
    colour: str,
    labels: tuple[str, str],
) -> None:
    (_, across), (name, up) = view.axes
    shown = np.random.default_rng(0).permutation(len(across))[:_DRAWN_ROWS]
    size = float(np.clip(6000 / len(shown), 1.5, 10))
    axes.scatter(
        across[shown], up[shown], size, GREY, alpha=0.5, linewidths=0, rasterized=True, label=labels[0]
    )
    uneven = not np.allclose(weights, weights[0])
    areas = np.clip(2500 / len(indices), 6, 36) * (2 if uneven else 1) * weights / weights.max()
    axes.scatter(
        across[indices],
        up[indices],
        np.maximum(areas, 3),
        colour,
        edgecolors="white",
        linewidths=0.4,
        label=labels[1] + (" (area shows weight)" if uneven else ""),
    )
    axes.set_ylabel(_short(name))


def draw_curve(sizes: Sequence[int], scores: Sequence[float], errors: Sequence[float], job: str) -> Figure:
    figure, axes = new_figure(width=5.0, height=3.2)
    colour = VERMILION if job == "coreset" else BLUE
    axes.errorbar(sizes, scores, errors if any(errors) else None, marker="o", color=colour)
    estimated = " (estimate ± standard error)" if any(errors) else ""
    axes.set_ylabel(
        f"Divergence $D_K$, nats{estimated}" if job == "coreset" else "Effective count, exp $H_K$"
    )
    axes.set_xlabel("Rows picked, N")
    if max(sizes) >= 16 * min(sizes):
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=0 if min(scores) >= 0 else None)
    axes.grid(linewidth=0.3, alpha=0.5)
    return figure


def _short(label: str) -> str:
    label = " ".join(label.split())
    return literal(label if len(label) <= 60 else f"{label[:57]}...")
