"""The figure of `kentropy typical --plot`."""

import numpy as np
from matplotlib.figure import Figure

from kentropy.figures.style import BLACK, VERMILION, new_figure
from kentropy.runtime.arrays import Floats


def draw_band(held_out: Floats, tested: Floats | None, lower: float, upper: float) -> Figure:
    """Histograms of rates. Those more than three band widths from the band are piled up at the edge."""
    figure, axes = new_figure(width=5, height=2.8)
    groups = [("held-out rows", held_out, BLACK)] + (
        [] if tested is None else [("tested rows", tested, VERMILION)]
    )
    rates, reach = np.concatenate([group[1] for group in groups]), 3 * (upper - lower) or 1.0
    limits = max(rates.min(), lower - reach), min(rates.max(), upper + reach)
    axes.axvspan(lower, upper, color="0.9", linewidth=0, label="typical band")
    for label, values, colour in groups:
        shares = np.full(len(values), 1 / len(values))
        axes.hist(
            values.clip(*limits), 40, range=limits, weights=shares, histtype="step", color=colour, label=label
        )
    clipped = "; the end bins hold all beyond them" if limits != (rates.min(), rates.max()) else ""
    axes.set(xlabel=rf"$-(1/d)\,\log p$ in nats{clipped}", ylabel="Share of rows")
    axes.set_title("← too likely", loc="left")
    axes.set_title("too unlikely →", loc="right")
    axes.legend()
    return figure
