"""Typical sets of a coin, a survey and a Gaussian."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREY,
    VERMILION,
    letter_panels,
    new_panels,
)

_HEADROOM = 1.6
_COMPACT: dict[str, Any] = {"handlelength": 1, "borderpad": 0, "handletextpad": 0.4, "labelspacing": 0.2}


def draw(
    typical_coin: pd.DataFrame,
    typical_coin_sets: pd.DataFrame,
    typical_survey: pd.DataFrame,
    typical_shell: pd.DataFrame,
) -> Figure:
    figure, panels = new_panels(6, row_height=2.2, narrow_row_height=1.85)
    _coin(panels[0], typical_coin[typical_coin.n == 10], "10 tosses")
    _coin(panels[1], typical_coin[typical_coin.n == 100], "100 tosses")
    _survey(panels[2], typical_survey)
    _convergence(panels[3], typical_coin_sets)
    _sizes(panels[4], typical_coin_sets)
    _shell(panels[5], typical_shell)
    letter_panels(panels)
    return figure


def _point_at_likeliest(axes: Axes, x: float, y: float, text_height: float) -> None:
    arrow = {"arrowstyle": "->", "linewidth": 0.7, "color": VERMILION, "relpos": (0.85, 0)}
    axes.annotate("likeliest", (x, y), (x * 1.01, text_height), ha="right", color=VERMILION, arrowprops=arrow)


def _coin(axes: Axes, coin: pd.DataFrame, title: str) -> None:
    coin, top = coin[coin.heads >= 0.4 * coin.n], coin.mass.max()
    for typical, colour, label in ((1, BLUE, "typical"), (0, GREY, "not typical")):
        part = coin[coin.typical == typical]
        axes.bar(part.heads, part.mass, 0.85, color=colour, label=label)
    _point_at_likeliest(axes, coin.heads.iloc[-1], coin.mass.iloc[-1], 1.08 * top)
    axes.set(title=title, xlabel="Heads", ylabel="Mass", ylim=(0, _HEADROOM * top))
    axes.legend(loc="upper left", **_COMPACT)


def _survey(axes: Axes, survey: pd.DataFrame) -> None:
    survey, top = survey[survey.majority_answers >= 55], survey.respondents.max()
    axes.bar(survey.majority_answers, survey.respondents, 0.85, color=GREY, label="simulated")
    axes.plot(survey.majority_answers, survey.expected_respondents, color=BLACK, lw=0.8, label="expected")
    _point_at_likeliest(axes, 100, 0, 1.08 * top)
    axes.set(title="100 questions", xlabel="Majority answers", ylabel="People", ylim=(0, _HEADROOM * top))
    axes.legend(loc="upper left", **_COMPACT)


def _convergence(axes: Axes, sets: pd.DataFrame) -> None:
    axes.fill_between(sets.n, sets.rate_5, sets.rate_95, color=BLUE, alpha=0.3, lw=0, label="middle 90%")
    axes.axhline(sets.entropy.iloc[0], color=BLACK, linestyle="--", linewidth=0.8, label="entropy $H$")
    axes.set(title="Equipartition", xscale="log", xlabel="Tosses $n$", ylabel=r"$-(1/n)\,\log_2 p$")
    axes.legend(loc="upper right", **_COMPACT)


def _sizes(axes: Axes, sets: pd.DataFrame) -> None:
    axes.plot(sets.n, sets.smallest_size_rate, "s-", color=VERMILION, label="smallest, 99%")
    axes.plot(sets.n, sets.shrinking_size_rate, "o-", color=BLUE, label="typical")
    axes.axhline(sets.entropy.iloc[0], color=BLACK, linestyle="--", linewidth=0.8, label="entropy $H$")
    axes.set(title="One rate", xscale="log", xlabel="Tosses $n$", ylabel=r"$(1/n)\,\log_2$ size")
    axes.set_ylim(top=axes.get_ylim()[1] + 0.6 * np.ptp(axes.get_ylim()))
    axes.legend(loc="upper right", **_COMPACT)


def _shell(axes: Axes, shell: pd.DataFrame) -> None:
    reaches = shell.radius - shell.radius_5, shell.radius_95 - shell.radius
    dimensions = np.geomspace(shell.dimension.min(), shell.dimension.max())
    axes.plot(
        dimensions, np.sqrt(dimensions), color=BLACK, linestyle="--", linewidth=0.8, label=r"$\sqrt{d}$"
    )
    axes.errorbar(shell.dimension, shell.radius, reaches, fmt=".", capsize=2, label="middle 90%")
    axes.set(title="Shell", xscale="log", xlabel="Dimension $d$", ylabel=r"Radius / $\sigma$")
    axes.legend(loc="upper left", **_COMPACT)
