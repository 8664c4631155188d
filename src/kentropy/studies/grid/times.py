"""Each cell's time beside its quality, and the figure of one against the other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from kentropy.datasets.samples import Sample
from kentropy.figures.style import letter_panels, method_styles, new_panels
from kentropy.studies.axes import with_axes
from kentropy.studies.grid.figure import method_legend, plain_logarithms, wrapped
from kentropy.studies.grid.labels import data_axes, populations, setting

_COLUMNS = ["dataset", "method", "scale_unit", "grid_scale", "n", "seed", "seconds", "threads", "divergence"]
_SCORES = {"divergence": "$D_K$ (nats)", "effective_count": r"$\exp H_K$"}


def tabulate(samples: Sequence[Sample], cells: pd.DataFrame) -> pd.DataFrame:
    table = cells.reindex(columns=[*_COLUMNS, "entropy"])
    return with_axes(table.assign(effective_count=np.exp(table.entropy)), samples, cells)


def draw(times: pd.DataFrame) -> Figure:
    """Two panels a data set, at the middle one of its scales. A line joins a method's values of N."""
    parts, styles = list(populations(times, data_axes(times))), method_styles(list(times.method.unique()))
    figure, panels = new_panels(2 * len(parts), columns=2, row_height=1.7, narrow_columns=1)
    for at, (title, rows) in enumerate(parts):
        scales = np.unique(rows.grid_scale)
        rows = rows[rows.grid_scale == scales[len(scales) // 2]]
        medians = rows.groupby(["method", "n"])[["seconds", *_SCORES]].median()
        for axes, (score, label) in zip(panels[2 * at :], _SCORES.items(), strict=False):
            shown = medians[np.isfinite(medians[score]) & (medians[score] > 1e-12 * medians[score].median())]
            for method, line in shown.groupby("method"):
                axes.plot(line.seconds, line[score], **styles[method])
                axes.plot(*line.iloc[-1][["seconds", score]], markersize=6.5, **styles[method])
            axes.set_title(wrapped(f"{title}, {setting('grid_scale', rows)}", 56), loc="left")
            axes.set(xlabel=f"Seconds; $N$ rises to the large mark, {rows.n.max()}", ylabel=label)
            if len(shown):
                axes.set(xscale="log", yscale="log")
                plain_logarithms(axes.yaxis, shown[score])
                plain_logarithms(axes.xaxis, shown.seconds)
    letter_panels(panels)
    method_legend(figure, styles)
    return figure
