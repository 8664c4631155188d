"""The stored selections as tables: every cell, its chosen rows, and means over seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kentropy.datasets.samples import Sample
from kentropy.studies.axes import with_axes

_SETTING = ["dataset", "method", "scale_unit", "grid_scale", "scale", "n"]
_SCORES = ["entropy", "effective_count", "redundancy", "cross_entropy", "divergence", "exhaustive", "gap"]


def run(samples: Sequence[Sample], selections: pd.DataFrame) -> dict[str, pd.DataFrame]:
    cells = selections.reindex(columns=[*_SETTING, "seed", "indices", "weights", *_SCORES])
    cells["effective_count"] = np.exp(cells.entropy)
    cells["selected"] = cells.indices.map(len)
    summary = cells.groupby(_SETTING, sort=False).agg(
        seeds=("seed", "size"), effective_count=("effective_count", "mean"), divergence=("divergence", "mean")
    )
    by_cell = {
        "grid": cells[[*_SETTING, "seed", "selected", *_SCORES]],
        "grid_rows": _chosen_rows(cells, samples),
        "grid_summary": summary.reset_index(),
    }
    tables = {name: with_axes(table, samples, selections) for name, table in by_cell.items()}
    return {"datasets": with_axes(pd.DataFrame(map(_described, samples)), samples), **tables}


def _described(sample: Sample) -> dict[str, object]:
    recipe = sample.description["recipe"]
    return {
        "dataset": sample.name,
        "source": recipe.get("generator") or recipe.get("bundled") or "file",
        "size": len(sample),
        "held_out": len(sample.arrays.get("held_out_rows", [])),
        "dimension": sample.description.get("dimension", ""),
        "kernel": sample.description["kernel"],
        "default_scale": sample.default_scale,
    }


def _chosen_rows(cells: pd.DataFrame, samples: Sequence[Sample]) -> pd.DataFrame:
    """`row` counts the source's data rows from 0, as the selection commands do."""
    source_rows = {sample.name: sample.arrays["rows"] for sample in samples}
    rows = [source_rows[name][indices] for name, indices in zip(cells.dataset, cells.indices, strict=True)]
    chosen = cells[["dataset", "method", "grid_scale", "n", "seed"]].assign(row=rows, weight=cells.weights)
    return chosen.explode(["row", "weight"])
