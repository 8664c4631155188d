"""Each family's error against N, for summaries and the baselines."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from kentropy.figures.style import (
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    VERMILION,
    display_name,
    is_narrow,
    letter_panels,
    new_panels,
    shared_legend,
)

_TITLES = {
    "all": "All families",
    "means": "Means",
    "squares": "Squares",
    "products": "Products",
    "shares": "Shares",
    "boxes": "Boxes",
    "waves": "Waves",
    "model": "Predictions",
}
_LOOKS: dict[str, dict[str, Any]] = {
    "summary": {"color": VERMILION, "marker": "s"},
    "summary, equal weights": {
        "color": VERMILION,
        "marker": "s",
        "linestyle": "--",
        "markerfacecolor": "white",
    },
    "coreset at half the median": {"color": PURPLE, "marker": "o"},
    "herding at four medians": {"color": GREEN, "marker": "^"},
    "k-medoids": {"color": BLUE, "marker": "v"},
    "random": {"color": GREY, "marker": "x"},
}


def draw(fidelity_summary: pd.DataFrame) -> Figure:
    figure, panels = new_panels(
        len(_TITLES), columns=4, row_height=2.0, narrow_row_height=1.3, sharex=True, sharey="row"
    )
    sizes = sorted(set(fidelity_summary.n))
    for axes, (family, title) in zip(panels, _TITLES.items(), strict=True):
        axes.axhline(1, color=GREY, linewidth=0.5)
        for method, part in fidelity_summary.sort_values("n").groupby("method", sort=False):
            axes.loglog(part.n, part[family], label=method, markersize=3, **_LOOKS[method])
        axes.set_title(title)
        axes.set_xticks(shown := sizes[:: -(-len(sizes) // (4 if is_narrow() else 5))], map(str, shown))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set(major_locator=LogLocator(subs=[1, 3]), major_formatter="{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
    letter_panels(panels)
    lines = {line.get_label(): line for line in panels[0].lines}
    methods = [method for method in _LOOKS if method in lines]
    shared_legend(figure, [lines[method] for method in methods], map(display_name, methods))
    figure.supxlabel("Rows picked, $N$")
    figure.supylabel("Error, in standard errors of $N$ random rows")
    return figure
