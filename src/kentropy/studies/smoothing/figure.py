"""The smoothed coreset's likelihood as h shrinks, the overlap of bumps, and two entropies."""

import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREEN,
    MARKERS,
    ORANGE,
    PALETTE,
    VERMILION,
    letter_panels,
    new_figure,
)

_REGIMES = {
    "shared": ("4 atoms, one shared $h$", BLUE, "-"),
    "every row kept": ("all 20 rows, one shared $h$", VERMILION, "--"),
    "per atom": ("4 atoms, one of their $h$ varied", GREEN, "-."),
}
_ENTROPIES = {
    "differential_entropy": ("differential entropy", ORANGE, "-."),
    "less_one_bump": ("the same, less one bump's", VERMILION, "--"),
    "entropy": ("$H_K$", BLUE, "-"),
}


def draw(
    smoothing_likelihood: pd.DataFrame, smoothing_overlap: pd.DataFrame, smoothing_entropy: pd.DataFrame
) -> Figure:
    figure, ((likelihood, slope), (overlap, entropies)) = new_figure(2, 2, height=4.6)
    for regime, (label, colour, dashes) in _REGIMES.items():
        curve = smoothing_likelihood[smoothing_likelihood.regime == regime]
        likelihood.semilogx(curve.bandwidth, curve.log_likelihood, dashes, color=colour, label=label)
        slope.semilogx(curve.bandwidth, curve.slope, dashes, color=colour)
    top = smoothing_likelihood.log_likelihood.max()
    likelihood.set(ylim=(-4, top + 1), xlabel="Bandwidth $h$", ylabel="Mean log-likelihood, in sample")
    likelihood.set_title("Likelihood")
    likelihood.legend(loc="upper right")
    slope.axhline(0, color=BLACK, linewidth=0.5, zorder=0)
    slope.set(ylim=(-1.1, 0.5), xlabel="Bandwidth $h$", ylabel=r"Slope in $\log h$")
    slope.set_title(r"A negative slope as $h \to 0$: no maximum")

    cases = smoothing_overlap.groupby(["dimension", "bandwidth"])
    for ((dimension, width), curve), colour, marker in zip(cases, PALETTE, MARKERS, strict=False):
        overlap.plot(curve.distance, curve.similarity, color=colour, linewidth=0.8)
        overlap.plot(
            curve.distance, curve.overlap, marker, color=colour, label=f"$d$ = {dimension}, $h$ = {width:g}"
        )
    overlap.set(xlabel=r"$\|x - y\|$", ylabel="Normalised overlap")
    overlap.set_title(r"Quadrature (markers) and $\exp(-\|x-y\|^2/4h^2)$")
    overlap.legend()

    shown = smoothing_entropy[smoothing_entropy.bandwidth >= 0.01]
    for column, (label, colour, dashes) in _ENTROPIES.items():
        entropies.semilogx(shown.bandwidth, shown[column], dashes, color=colour, label=label)
    entropies.set(xlabel="Bandwidth $h$", ylabel="Nats")
    entropies.set_title("The mixture's entropy is not $H_K$")
    entropies.legend(loc="lower right")
    letter_panels(figure.axes)
    return figure
