"""Nine views of a determinantal point process."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    MARKERS,
    ORANGE,
    PURPLE,
    SKY,
    blank_figure,
    display_name,
    is_narrow,
    letter_panels,
)

_METHODS = {"random": BLACK, "dpp": GREEN, "diverse": BLUE}


def draw(
    dpp_points: pd.DataFrame,
    dpp_kernel: pd.DataFrame,
    dpp_volume: pd.DataFrame,
    dpp_sizes: pd.DataFrame,
    dpp_repulsion: pd.DataFrame,
    dpp_picks: pd.DataFrame,
    dpp_closest: pd.DataFrame,
) -> Figure:
    # Each block has a data set of its own, and is headed by it.
    if is_narrow():
        figure = blank_figure(8.3)
        clusters, vectors, square = figure.subfigures(3, squeeze=False, height_ratios=[1.1, 1, 3]).flat
    else:
        figure = blank_figure(6.9)
        top, square = figure.subfigures(2, squeeze=False, height_ratios=[1, 1.95]).flat
        clusters, vectors = top.subfigures(1, 2, width_ratios=[2, 1]).flat
    for block, heading in (
        (clusters, f"{len(dpp_points)} points in three clusters"),
        (vectors, "Two pairs of feature vectors"),
        (square, f"{len(dpp_picks)} uniform points in the unit square"),
    ):
        block.suptitle(heading, x=0.01, ha="left", weight="bold", size="medium")
    plane, heat = clusters.subplots(1, 2)
    _kernel(plane, heat, dpp_points, dpp_kernel)
    _volumes(area := vectors.subplots(), dpp_volume)
    sizes, repulsion, spread, *planes = square.subplots(*((3, 2) if is_narrow() else (2, 3))).flat
    _sizes(sizes, dpp_sizes)
    _repulsion(repulsion, dpp_repulsion)
    _picks(spread, planes, dpp_picks, dpp_closest)
    letter_panels([plane, heat, area, sizes, repulsion, spread, *planes])
    return figure


def _kernel(plane: Axes, heat: Axes, points: pd.DataFrame, kernel: pd.DataFrame) -> None:
    for (_, cluster), colour, marker in zip(
        points.groupby("cluster"), (ORANGE, PURPLE, SKY), MARKERS, strict=False
    ):
        plane.plot(cluster.x, cluster.y, marker, color=colour)
        label = f"{cluster.index.min()}–{cluster.index.max()}"
        plane.text(cluster.x.mean(), cluster.y.max() + 0.04, label, ha="center", size="small")
    plane.set(title="Items, by number", xlabel="$x$", ylabel="$y$", xlim=(-0.05, 1.05), ylim=(0, 1.1))
    image = heat.imshow(
        kernel.pivot(index="row", columns="column", values="value"), vmin=0, vmax=1, aspect="auto"
    )
    heat.figure.colorbar(image, cax=heat.inset_axes((1.03, 0, 0.05, 1)), ticks=[0, 1])
    heat.set(title="Kernel $L$", xlabel="Item", ylabel="Item", xticks=[0, 10, 20], yticks=[0, 10, 20])


def _volumes(axes: Axes, pairs: pd.DataFrame) -> None:
    for pair, colour, shade in zip(pairs.itertuples(), (PURPLE, SKY), (1, 0.3), strict=True):
        first, second = np.array([pair.first_x, pair.first_y]), np.array([pair.second_x, pair.second_y])
        corners = np.array([0 * first, first, first + second, second])
        axes.fill(
            *corners.T,
            color=colour,
            alpha=shade,
            zorder=shade,
            linewidth=0,
            label=f"det = {pair.determinant:.4f}",
        )
        for tip in first, second:
            arrow = {"arrowstyle": "->", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tuple(tip), (0, 0), arrowprops=arrow)
    axes.set(
        title=r"$\det L_Y$ is squared area",
        xlabel="Feature 1",
        ylabel="Feature 2",
        xlim=(0, 4 if is_narrow() else 3),
        ylim=(0, 3),
    )
    axes.legend(loc="upper right", handlelength=1)


def _sizes(axes: Axes, sizes: pd.DataFrame) -> None:
    axes.bar(
        sizes["size"],
        sizes.sampled,
        color=GREEN,
        alpha=0.6,
        label=f"sampled: {sizes.sampled_mean.iloc[0]:.2f}",
    )
    axes.plot(sizes["size"], sizes.exact, ".", color=BLACK, label=f"exact: {sizes.trace.iloc[0]:.2f}")
    axes.set(
        title="Size, and mean",
        xlabel="$|Y|$",
        ylabel="Probability",
        ylim=(0, 1.6 * max(sizes.exact.max(), sizes.sampled.max())),
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc="upper left", handlelength=0.8, borderpad=0, handletextpad=0.4)


def _repulsion(axes: Axes, pairs: pd.DataFrame) -> None:
    axes.axhline(1, color=GREY, linestyle="--", linewidth=0.8)
    axes.plot(pairs.distance, pairs.exact, color=BLACK, label="exact")
    axes.plot(pairs.distance, pairs.sampled, "o", color=GREEN, label="sampled")
    axes.set(title="Repulsion", xlabel="Distance", ylabel=r"$\Pr(i, j) \,/\, \Pr(i)\Pr(j)$", ylim=(0, None))
    axes.legend(loc="lower right", handlelength=0.8, borderpad=0, handletextpad=0.4)


def _picks(spread: Axes, planes: list[Axes], picks: pd.DataFrame, closest: pd.DataFrame) -> None:
    for place, (axes, (name, colour)) in enumerate(zip(planes, _METHODS.items(), strict=True)):
        distances = closest.closest_pair[closest.method == name]
        spread.plot(place + np.linspace(-0.2, 0.2, len(distances)), distances, ".", color=colour)
        axes.plot(picks.x, picks.y, ".", color="0.75", markersize=2)
        axes.plot(picks.x[picks[name]], picks.y[picks[name]], "o", color=colour, markersize=5)
        axes.set(title=display_name(name), xticks=[], yticks=[])
        axes.set(xlabel=f"Closest pair {distances.iloc[0]:.3f}", aspect="equal")
        axes.spines[:].set_visible(True)
    spread.set_xticks(range(len(_METHODS)), map(display_name, _METHODS), rotation=30 * is_narrow())
    spread.set(title="Closest pair", ylabel="Distance", ylim=(0, None))
