"""D_K from the normal distribution against N, and against M."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import BLACK, GREEN, GREY, VERMILION, letter_panels, new_panels
from kentropy.studies.intervals import mean_and_interval

_LOOKS = {
    "random": ("Random", GREY, "x"),
    "random, cell masses": ("Random, cell masses", GREEN, "D"),
    "coreset": ("Coreset", VERMILION, "s"),
    "whole sample": ("Whole sample", BLACK, "o"),
}


def draw(convergence: pd.DataFrame, convergence_rates: pd.DataFrame) -> Figure:
    figure, (by_n, by_m) = new_panels(2, row_height=2.6, narrow_columns=1, narrow_row_height=2.2)
    rates = convergence_rates.set_index("method").rate
    for method, (name, colour, marker) in _LOOKS.items():
        runs = convergence[convergence.method == method]
        label = f"{name} (slope {rates[method]:.1f})".replace("-", "−")
        if method == "whole sample":
            _curve(by_m, runs, "m", color=colour, marker=marker, label=label)
        else:
            _curve(by_n, runs[runs.m == runs.m.max()], "n", color=colour, marker=marker, label=label)
    coresets = convergence[convergence.method == "coreset"]
    at_every_m = coresets[coresets.n.isin(coresets.n[coresets.m == coresets.m.min()])]
    for (n, runs), line in zip(at_every_m.groupby("n"), (":", "-"), strict=True):
        _curve(by_m, runs, "m", color=VERMILION, marker="s", linestyle=line, label=f"Coreset, $N$ = {n}")
    by_n.set(title="More rows kept", xlabel="Rows kept, $N$")
    by_m.set(title="A larger sample", xlabel="Rows sampled, $M$")
    for axes in (by_n, by_m):
        axes.set_ylabel("$D_K$ from the distribution")
        # Room for the legend.
        axes.set_ylim(bottom=axes.get_ylim()[0] / 3)
        axes.legend(loc="lower left")
    letter_panels([by_n, by_m])
    return figure


def _curve(axes: Axes, runs: pd.DataFrame, against: str, **look: Any) -> None:
    means = np.exp(mean_and_interval(np.log(runs.divergence).groupby(runs[against]), "mean", ""))
    axes.fill_between(means.index, means.low, means.high, color=look["color"], alpha=0.15, linewidth=0)
    axes.loglog(means.index, means["mean"], **look)
    axes.set_xticks(means.index, [f"{size:,}" for size in means.index])
    axes.minorticks_off()
