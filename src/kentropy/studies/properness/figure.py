"""Where a negative divergence was found, and how the star families cross zero."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from kentropy.figures.style import BLACK, BLUE, PAGE_WIDTH, VERMILION, letter_panels, literal

_KERNELS = {"laplace": "Laplace", "l1_laplace": "$L_1$ Laplace", "gaussian": "Gaussian"}
_SCALE_LABEL = r"$\ell$ / median distance"


def draw(
    properness: pd.DataFrame, properness_datasets: pd.DataFrame, reference_stars: pd.DataFrame
) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 4.8), layout="constrained")
    above, below = figure.subfigures(2, squeeze=False).flat
    panels = above.subplots(1, len(_KERNELS), sharey=True)
    for axes, (kernel, title) in zip(panels, _KERNELS.items(), strict=True):
        image = _map(axes, properness[properness.kernel == kernel], "dimension", "relative_scale")
        axes.set(title=title, xlabel=_SCALE_LABEL)
    panels[0].set_ylabel("Dimension")
    above.colorbar(image, ax=panels, label="$-D_K$ of the witness (grey: none found)")
    if len(properness_datasets):
        stars, datasets = below.subplots(1, 2)
        _map(datasets, properness_datasets, "dataset", "default_scales")
        datasets.set(title="Data sets", xlabel=r"$\ell$ / default $\ell$")
    else:
        stars = below.subplots()
    _stars(stars, reference_stars)
    letter_panels([*panels, *below.axes])
    return figure


def _map(axes: Axes, cells: pd.DataFrame, rows: str, columns: str) -> AxesImage:
    depths = -cells.pivot(index=rows, columns=columns, values="divergence").astype(float)
    axes.set_facecolor("0.9")
    image = axes.imshow(depths, norm=LogNorm(1e-11, 1), aspect="auto", origin="lower")
    shown = range(0, depths.shape[1], -(-depths.shape[1] // 7))
    axes.set_xticks(shown, [_fraction(depths.columns[place]) for place in shown])
    axes.set_yticks(range(len(depths)), map(literal, depths.index))
    axes.set_xticks(np.arange(depths.shape[1]) + 0.5, minor=True)
    axes.set_yticks(np.arange(depths.shape[0]) + 0.5, minor=True)
    axes.grid(which="minor", color="white", linewidth=1)
    axes.tick_params(which="both", length=0)
    axes.spines[:].set_visible(False)
    if not cells.violated.any():
        axes.text(0.5, 0.5, "none found", transform=axes.transAxes, ha="center", backgroundcolor="0.9")
    return image


def _fraction(value: float) -> str:
    return f"1/{1 / value:.0f}" if value < 1 and (1 / value).is_integer() else f"{value:.2g}"


def _stars(axes: Axes, stars: pd.DataFrame) -> None:
    for (kernel, dimension), rows in stars.groupby(["kernel", "dimension"]):
        colour, line = VERMILION if kernel == "gaussian" else BLUE, "-" if dimension > 100 else ":"
        label = f"{_KERNELS[kernel]}, $d$ = {dimension}"
        axes.semilogx(rows.relative_scale, rows.divergence, color=colour, linestyle=line, label=label)
    axes.axhline(0, color=BLACK, linewidth=0.6)
    axes.set(title="A star against its centre", xlabel=_SCALE_LABEL, ylabel="$D_K$", ylim=(-1.5, 1.5))
    ticks = 2.0 ** np.arange(-3, 4)
    axes.set_xticks(ticks, map(_fraction, ticks))
    axes.minorticks_off()
    axes.legend(loc="upper right")
