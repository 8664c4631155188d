"""How typical each method's picks are, against the dimension."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from kentropy.figures.style import (
    BLACK,
    BLUE,
    VERMILION,
    display_name,
    letter_panels,
    new_panels,
    shared_legend,
)

# Each column's label, its value for a fair sample, and its look.
_CURVES = {
    "typical": ("Weight on typical rows", 0.9, BLUE, "o"),
    "mean_percentile": ("Mean percentile of $-\\log p$", 0.5, VERMILION, "s"),
}


def draw(typical_selections: pd.DataFrame) -> Figure:
    """A panel for each method, since several methods have nearly the same curves."""
    methods = typical_selections.groupby("method", sort=False)
    figure, panels = new_panels(
        len(methods), row_height=1.3, narrow_row_height=1.1, extra_height=0.3, sharey=True
    )
    dimensions = sorted(typical_selections.dimension.unique())
    for axes, (method, runs) in zip(panels, methods, strict=True):
        for column, (label, fair, colour, marker) in _CURVES.items():
            values = runs.groupby("dimension")[column]
            means, errors = values.mean(), values.sem()
            axes.axhline(fair, color=colour, linestyle=":", linewidth=0.8)
            axes.fill_between(means.index, means - errors, means + errors, color=colour, alpha=0.25, lw=0)
            axes.plot(means, color=colour, marker=marker, label=label)
        axes.set(title=display_name(method), xscale="log", ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
        axes.set_xticks(shown := dimensions[:: -(-len(dimensions) // 5)], map(str, shown))
        axes.minorticks_off()
    letter_panels(panels)
    lines, labels = panels[0].get_legend_handles_labels()
    fair_line = Line2D([], [], color=BLACK, linestyle=":", linewidth=0.8)
    shared_legend(figure, [*lines, fair_line], [*labels, "A fair sample"])
    figure.supxlabel("Dimension $d$")
    return figure
