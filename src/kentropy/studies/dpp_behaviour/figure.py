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
    letter_panels,
    new_figure,
)

_METHODS = {"random": ("random", BLACK), "dpp": ("k-DPP", GREEN), "diverse": ("$H_K$ search", BLUE)}


def draw(
    dpp_points: pd.DataFrame,
    dpp_kernel: pd.DataFrame,
    dpp_volume: pd.DataFrame,
    dpp_sizes: pd.DataFrame,
    dpp_repulsion: pd.DataFrame,
    dpp_picks: pd.DataFrame,
    dpp_closest: pd.DataFrame,
) -> Figure:
    figure, grid = new_figure(3, 3, height=6.8)
    _kernel(grid[0, 0], grid[0, 1], dpp_points, dpp_kernel)
    _volumes(grid[0, 2], dpp_volume)
    _sizes(grid[1, 0], dpp_sizes)
    _repulsion(grid[1, 1], dpp_repulsion)
    _picks(grid[1, 2], grid[2], dpp_picks, dpp_closest)
    letter_panels(grid.flat)
    return figure


def _kernel(plane: Axes, heat: Axes, points: pd.DataFrame, kernel: pd.DataFrame) -> None:
    for (_, cluster), colour, marker in zip(
        points.groupby("cluster"), (ORANGE, PURPLE, SKY), MARKERS, strict=False
    ):
        plane.plot(cluster.x, cluster.y, marker, color=colour)
        label = f"items {cluster.index.min()}–{cluster.index.max()}"
        plane.text(cluster.x.mean(), cluster.y.max() + 0.04, label, ha="center", fontsize=7)
    plane.set(title="Three clusters", xlabel="$x$", ylabel="$y$", xlim=(-0.05, 1.05), ylim=(0, 1.1))
    image = heat.imshow(
        kernel.pivot(index="row", columns="column", values="value"), vmin=0, vmax=1, aspect="auto"
    )
    heat.figure.colorbar(image, cax=heat.inset_axes((1.03, 0, 0.05, 1)), ticks=[0, 1])
    heat.set(title="Their kernel $L$", xlabel="Item", ylabel="Item", xticks=[0, 10, 20], yticks=[0, 10, 20])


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
        title=r"$\det L_Y$ is squared area", xlabel="Feature 1", ylabel="Feature 2", xlim=(0, 3), ylim=(0, 3)
    )
    axes.legend(loc="upper right")


def _sizes(axes: Axes, sizes: pd.DataFrame) -> None:
    axes.bar(
        sizes["size"],
        sizes.sampled,
        color=GREEN,
        alpha=0.6,
        label=f"sampled: {sizes.sampled_mean.iloc[0]:.2f}",
    )
    axes.plot(
        sizes["size"], sizes.exact, ".", color=BLACK, label=f"exact: tr $P$ = {sizes.trace.iloc[0]:.2f}"
    )
    axes.set(
        title="Size, and its mean",
        xlabel="$|Y|$",
        ylabel="Probability",
        ylim=(0, 1.5 * sizes.exact.max()),
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc="upper left")


def _repulsion(axes: Axes, pairs: pd.DataFrame) -> None:
    axes.axhline(1, color=GREY, linestyle="--", linewidth=0.8, label="independent")
    axes.plot(pairs.distance, pairs.exact, color=BLACK, label="exact")
    axes.plot(pairs.distance, pairs.sampled, "o", color=GREEN, label="sampled")
    axes.set(title="Repulsion", xlabel="Distance", ylabel=r"$\Pr(i, j) \,/\, \Pr(i)\Pr(j)$", ylim=(0, None))
    axes.legend(loc="lower right")


def _picks(spread: Axes, planes: list[Axes], picks: pd.DataFrame, closest: pd.DataFrame) -> None:
    for place, (axes, (name, (label, colour))) in enumerate(zip(planes, _METHODS.items(), strict=True)):
        distances = closest.closest_pair[closest.method == name]
        spread.plot(place + np.linspace(-0.2, 0.2, len(distances)), distances, ".", color=colour)
        axes.plot(picks.x, picks.y, ".", color="0.75", markersize=2)
        axes.plot(picks.x[picks[name]], picks.y[picks[name]], "o", color=colour, markersize=5)
        axes.set(title=f"Picks: {label}", xticks=[], yticks=[])
        axes.set(xlabel=f"Closest pair {distances.iloc[0]:.3f}", aspect="equal")
        axes.spines[:].set_visible(True)
    spread.set_xticks(range(len(_METHODS)), [label for label, _ in _METHODS.values()])
    spread.set(title="Closest pair, by seed", ylabel="Distance", ylim=(0, None))
