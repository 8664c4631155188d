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
    new_panels,
)

_REGIMES = {
    "shared": ("4 atoms, shared $h$", BLUE, "-"),
    "every row kept": ("20 rows, shared $h$", VERMILION, "--"),
    "per atom": ("4 atoms, one $h$ varied", GREEN, "-."),
}
_ENTROPIES = {
    "differential_entropy": ("differential entropy", ORANGE, "-."),
    "less_one_bump": ("the same, less one bump's", VERMILION, "--"),
    "entropy": ("$H_K$", BLUE, "-"),
}


def draw(
    smoothing_likelihood: pd.DataFrame, smoothing_overlap: pd.DataFrame, smoothing_entropy: pd.DataFrame
) -> Figure:
    figure, panels = new_panels(4, columns=2, row_height=2.3, narrow_columns=1, narrow_row_height=1.85)
    likelihood, slope, overlap, entropies = panels
    for regime, (label, colour, dashes) in _REGIMES.items():
        curve = smoothing_likelihood[smoothing_likelihood.regime == regime]
        likelihood.semilogx(curve.bandwidth, curve.log_likelihood, dashes, color=colour, label=label)
        slope.semilogx(curve.bandwidth, curve.slope, dashes, color=colour)
    # As h shrinks, one curve runs off by many powers of ten, and the others stay near zero.
    likelihood.set_yscale("symlog", linthresh=10, linscale=5)
    likelihood.set_yticks([-1e6, -1e3, -10, -5, 0, 5], ["$-10^6$", "$-10^3$", "−10", "−5", "0", "5"])
    likelihood.set(xlabel="Bandwidth $h$", ylabel="Mean log-likelihood", title="Likelihood, in sample")
    likelihood.legend(loc="lower right", borderpad=0, labelspacing=0.3, handlelength=1.6)
    slope.set_yscale("symlog", linthresh=1, linscale=4)
    slope.set_yticks([-1, 0, 1, 1e3, 1e6], ["−1", "0", "1", "$10^3$", "$10^6$"])
    slope.axhline(0, color=BLACK, linewidth=0.5, zorder=0)
    slope.set(xlabel="Bandwidth $h$", ylabel=r"Slope in $\log h$")
    slope.set_title("Its slope")

    cases = smoothing_overlap.groupby(["dimension", "bandwidth"])
    for ((dimension, width), curve), colour, marker in zip(cases, PALETTE, MARKERS, strict=False):
        overlap.plot(curve.distance, curve.similarity, color=colour, linewidth=0.8)
        overlap.plot(
            curve.distance, curve.overlap, marker, color=colour, label=f"$d$ = {dimension}, $h$ = {width:g}"
        )
    overlap.set(xlabel=r"$\|x - y\|$", ylabel="Normalised overlap")
    overlap.set_title(r"Overlap, and $\exp(-\|x-y\|^2/4h^2)$")
    overlap.legend()

    shown = smoothing_entropy[smoothing_entropy.bandwidth >= 0.01]
    for column, (label, colour, dashes) in _ENTROPIES.items():
        entropies.semilogx(shown.bandwidth, shown[column], dashes, color=colour, label=label)
    entropies.set(xlabel="Bandwidth $h$", ylabel="Nats")
    entropies.set_title("The mixture's entropy is not $H_K$")
    entropies.legend(loc="lower right", borderpad=0, labelspacing=0.3)
    letter_panels(panels)
    return figure
