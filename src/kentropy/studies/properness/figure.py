"""Where a negative divergence was found, and how the star families cross zero."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import Formatter

from kentropy.figures.style import (
    BLACK,
    BLUE,
    VERMILION,
    blank_figure,
    is_narrow,
    letter_panels,
    note_below,
    row_label,
)

_KERNELS = {"laplace": "Laplace", "l1_laplace": "$L_1$ Laplace", "gaussian": "Gaussian"}
_SCALE_LABEL = r"$\ell$ / median distance"


def draw(
    properness: pd.DataFrame, properness_datasets: pd.DataFrame, reference_stars: pd.DataFrame
) -> Figure:
    # Where no data set has a witness, a sentence says as much as a grey map.
    found = properness_datasets if len(properness_datasets) and properness_datasets.violated.any() else None
    heights = [3.5 if is_narrow() else 2.2, 2.0 if is_narrow() else 2.2]
    heights += [] if found is None else [0.8 + 0.25 * found.dataset.nunique()]
    figure = blank_figure(sum(heights))
    maps, stars, *datasets = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
    shape = (len(_KERNELS), 1) if is_narrow() else (1, len(_KERNELS))
    panels = maps.subplots(*shape, sharex=True, sharey=True)
    for axes, (kernel, title) in zip(panels, _KERNELS.items(), strict=True):
        image = _map(axes, properness[properness.kernel == kernel], "dimension", "relative_scale")
        axes.set(title=title, xlabel=_SCALE_LABEL, ylabel="Dimension")
        axes.label_outer()
    maps.colorbar(image, ax=panels, label="$-D_K$ found (grey: none)", aspect=30 if is_narrow() else 15)
    _stars(stars.subplots(), reference_stars)
    if found is not None:
        _map(axes := datasets[0].subplots(), found, "dataset", "default_scales")
        power = (
            r"; for a fixed similarity, $\ell$ in $K^{1/\ell}$" if "power" in set(found.scale_meaning) else ""
        )
        axes.set(title="Data sets", xlabel=r"$\ell$ / default $\ell$" + power)
    elif len(properness_datasets):
        scales, count = properness_datasets.default_scales, properness_datasets.dataset.nunique()
        span = f"{_fraction(scales.min())} to {_fraction(scales.max())} times the default scale"
        note_below(figure, f"No negative $D_K$ was found in {count} data set{'s' * (count > 1)}, at {span}.")
    letter_panels([*panels, *(axes for block in (stars, *datasets) for axes in block.axes)])
    return figure


def _map(axes: Axes, cells: pd.DataFrame, rows: str, columns: str) -> AxesImage:
    depths = -cells.pivot(index=rows, columns=columns, values="divergence").astype(float)
    axes.set_facecolor("0.9")
    image = axes.imshow(depths, norm=LogNorm(1e-11, 1), aspect="auto", origin="lower")
    shown = range(0, depths.shape[1], -(-depths.shape[1] // 7))
    axes.set_xticks(shown, [_fraction(depths.columns[place]) for place in shown])
    axes.set_yticks(range(len(depths)), map(row_label, depths.index))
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
    axes.set(title="A star against its centre", xlabel=_SCALE_LABEL, ylabel="$D_K$")
    axes.set_yscale("symlog", linthresh=1, linscale=1.5)
    axes.yaxis.set_major_formatter(lambda value, _: Formatter.fix_minus(f"{value:g}"))
    ticks = 2.0 ** np.arange(-3, 4)
    axes.set_xticks(ticks, map(_fraction, ticks))
    axes.minorticks_off()
    axes.legend(loc="upper right", borderpad=0, labelspacing=0.3)
