"""Where digits and corrupted digits fall against the band, and how wide each data set's band is."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREEN,
    ORANGE,
    PAGE_WIDTH,
    PURPLE,
    VERMILION,
    letter_panels,
    literal,
)

# The others lie far to the right of these, and are told apart perfectly.
_HISTOGRAMS = {"averaged": ORANGE, "blurred": PURPLE, "digits": BLACK}
_MODELS = {"mixture": ("Gaussian mixture", "o", GREEN), "flow": ("Flow", "^", PURPLE)}


def draw(
    typical_digits_summary: pd.DataFrame, typical_digits_rates: pd.DataFrame, typical_bands: pd.DataFrame
) -> Figure:
    models = list(typical_digits_summary.model.unique())
    heights = [2.0] * len(models)
    if len(typical_bands):
        heights.append(0.85 + 0.17 * typical_bands.dataset.nunique())
    figure = Figure(figsize=(PAGE_WIDTH, sum(heights)), layout="constrained")
    rows = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    for model, row in zip(models, rows, strict=False):
        left, right = row.subplots(1, 2, width_ratios=[1.3, 1])
        _histograms(left, typical_digits_rates[typical_digits_rates.model == model], _MODELS[model][0])
        _aurocs(right, typical_digits_summary[typical_digits_summary.model == model])
    if len(typical_bands):
        _bands(rows[-1].subplots(), typical_bands)
    letter_panels(axes for row in rows for axes in row.axes)
    return figure


def _histograms(axes: Axes, rates: pd.DataFrame, title: str) -> None:
    limits = tuple(rates[rates.inputs.isin(_HISTOGRAMS)].rate.quantile([0, 0.98]))
    axes.axvspan(rates.lower.iloc[0], rates.upper.iloc[0], color="0.9", linewidth=0, label="typical band")
    for name, colour in _HISTOGRAMS.items():
        axes.hist(
            rates[rates.inputs == name].rate, 40, range=limits, histtype="step", color=colour, label=name
        )
    axes.set(title=title, xlabel=r"$-(1/d)\,\log p$ (nats a pixel)", ylabel="Test images")
    axes.legend()


def _aurocs(axes: Axes, summary: pd.DataFrame) -> None:
    summary = summary[summary.inputs != "digits"].reset_index()
    axes.barh(summary.index - 0.19, summary.likelihood_auroc, 0.36, color=VERMILION, label="low likelihood")
    axes.barh(summary.index + 0.19, summary.typicality_auroc, 0.36, color=BLUE, label="atypicality")
    axes.vlines(0.5, -0.5, len(summary), BLACK, "--", linewidth=0.8)
    axes.set_yticks(summary.index, summary.inputs)
    axes.set(title="Detection", xlabel="AUROC against real digits", xlim=(0, 1))
    # The legend takes the place of one more row.
    axes.set_ylim(len(summary) - 0.4, -1.4)
    axes.legend(loc="upper center", ncols=2, handlelength=1, borderaxespad=0)


def _bands(axes: Axes, bands: pd.DataFrame) -> None:
    datasets = bands.drop_duplicates("dataset")
    places = {name: place for place, name in enumerate(datasets.dataset)}
    for model, part in bands.groupby("model", sort=False):
        label, marker, colour = _MODELS[str(model)]
        axes.scatter(part.spread, part.dataset.map(places), 18, colour, marker=marker, label=label)
    axes.axvline(1, color=BLACK, linestyle="--", linewidth=0.8)
    labels = [f"{literal(row.dataset)} ($d$ = {row.dimension})" for row in datasets.itertuples()]
    axes.set_yticks(range(len(places)), labels)
    axes.set(
        xlabel="Width of the band over a Gaussian's of the same dimension", ylim=(len(places) - 0.5, -0.5)
    )
    axes.set(title="Concentration", xlim=(0, None))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
