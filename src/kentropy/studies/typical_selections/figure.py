"""How typical each method's picks are, against the dimension."""

import pandas as pd
from matplotlib.figure import Figure

from kentropy.figures.style import BLACK, letter_panels, method_styles, new_figure

# Each column's title and label, and its value for a fair sample.
_PANELS = {
    "typical": ("How typical", "Weight on typical rows", 0.9),
    "mean_percentile": ("How far from the mode", "Mean percentile of $-\\log p$", 0.5),
}


def draw(typical_selections: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, 2, height=2.7)
    styles = method_styles(list(typical_selections.method.unique()))
    dimensions = sorted(typical_selections.dimension.unique())
    for axes, (column, (title, label, fair)) in zip(panels, _PANELS.items(), strict=True):
        for method, style in styles.items():
            runs = typical_selections[typical_selections.method == method].groupby("dimension")[column]
            means = runs.mean()
            axes.plot(means, label=method, **style)
            axes.vlines(means.index, means - runs.sem(), means + runs.sem(), style["color"], linewidth=0.7)
        axes.axhline(fair, color=BLACK, linestyle="--", linewidth=0.8, label="fair sample", zorder=0)
        axes.set(title=title, xscale="log", xlabel="Dimension $d$", ylabel=label, ylim=(-0.03, 1.03))
        axes.set_xticks(dimensions, map(str, dimensions))
        axes.minorticks_off()
    letter_panels(panels)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure
