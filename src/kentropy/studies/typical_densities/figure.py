"""Where digits and corrupted digits fall against the band, and how wide each data set's band is."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kentropy.figures.style import (
    BLACK,
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    VERMILION,
    blank_figure,
    display_name,
    is_narrow,
    letter_panels,
    row_label,
)

# The others lie far to the right of these, and are told apart perfectly.
_HISTOGRAMS = {"averaged": ORANGE, "blurred": PURPLE, "digits": BLACK}
_MODELS = {"mixture": ("Gaussian mixture", "o", GREEN), "flow": ("Flow", "^", PURPLE)}


def draw(
    typical_digits_summary: pd.DataFrame, typical_digits_rates: pd.DataFrame, typical_bands: pd.DataFrame
) -> Figure:
    models = list(typical_digits_summary.model.unique())
    heights = [3.2 if is_narrow() else 2.0] * len(models)
    if len(typical_bands):
        lines = max(row_label(name).count("\n") + 1 for name in typical_bands.dataset)
        heights.append(0.95 + 0.16 * lines * typical_bands.dataset.nunique())
    figure = blank_figure(sum(heights))
    rows = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    for model, row in zip(models, rows, strict=False):
        left, right = row.subplots(2) if is_narrow() else row.subplots(1, 2, width_ratios=[1.3, 1])
        _histograms(left, typical_digits_rates[typical_digits_rates.model == model], _MODELS[model][0])
        _aurocs(right, typical_digits_summary[typical_digits_summary.model == model])
    if len(typical_bands):
        _bands(rows[-1].subplots(), typical_bands)
    letter_panels(axes for row in rows for axes in row.axes)
    return figure


def _histograms(axes: Axes, rates: pd.DataFrame, title: str) -> None:
    limits = tuple(rates[rates.inputs.isin(_HISTOGRAMS)].rate.quantile([0, 0.98]))
    axes.axvspan(rates.lower.iloc[0], rates.upper.iloc[0], color="0.9", linewidth=0, label="Typical band")
    for name, colour in _HISTOGRAMS.items():
        axes.hist(
            rates[rates.inputs == name].rate,
            40,
            range=limits,
            histtype="step",
            color=colour,
            label=display_name(name),
        )
    axes.set(title=title, xlabel=r"$-(1/d)\,\log p$ (nats a pixel)", ylabel="Test images")
    axes.legend(borderpad=0, labelspacing=0.3, handlelength=1)


def _aurocs(axes: Axes, summary: pd.DataFrame) -> None:
    summary = summary[summary.inputs != "digits"].reset_index()
    axes.barh(summary.index - 0.19, summary.likelihood_auroc, 0.36, color=VERMILION, label="Low likelihood")
    axes.barh(summary.index + 0.19, summary.typicality_auroc, 0.36, color=BLUE, label="Atypicality")
    axes.vlines(0.5, -0.5, len(summary), BLACK, "--", linewidth=0.8)
    axes.set_yticks(summary.index, map(display_name, summary.inputs))
    axes.set(title="Detection", xlabel="AUROC against real digits", xlim=(0, 1))
    # The legend takes the place of one more row.
    axes.set_ylim(len(summary) - 0.4, -1.4)
    axes.legend(loc="upper center", ncols=2, handlelength=1, borderaxespad=0, columnspacing=1)


def _bands(axes: Axes, bands: pd.DataFrame) -> None:
    datasets = bands.drop_duplicates("dataset")
    places = {name: place for place, name in enumerate(datasets.dataset)}
    for model, part in bands.groupby("model", sort=False):
        _, marker, colour = _MODELS[str(model)]
        axes.scatter(
            part.spread, part.dataset.map(places), 18, colour, marker=marker, label=display_name(model)
        )
    axes.vlines(1, -0.5, len(places) - 0.5, BLACK, "--", linewidth=0.8)
    labels = [f"{row_label(row.dataset)} ($d$ = {row.dimension})" for row in datasets.itertuples()]
    axes.set_yticks(range(len(places)), labels)
    axes.set(xlabel="Band's width / Gaussian's", ylim=(len(places) - 0.5, -2))
    axes.set(title="Concentration", xlim=(0, None))
    axes.legend(loc="upper right", ncols=2, borderaxespad=0, columnspacing=0.3, handletextpad=0)
