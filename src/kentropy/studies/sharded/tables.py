"""The data sets that are in shards as tables: the shards, every cell, and its chosen rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kentropy.runtime.arrays import origins
from kentropy.store.sharded import Sharded

_PLACE = ["dataset", "method", "grid_scale", "n", "seed"]
_SETTING = ["dataset", "kernel", "method", "scale_unit", "grid_scale", "scale", "n", "seed", "selected"]
_SCORES = [
    "entropy",
    "effective_count",
    "redundancy",
    "cross_entropy",
    "divergence_estimate",
    "divergence_error",
]


def run(sharded: Sequence[Sharded]) -> dict[str, pd.DataFrame]:
    shards, cells, rows = [], [], []
    for description, listed, solved in sharded:
        shards += [{"dataset": description["name"], **shard} for shard in listed]
        for cell in (cell for cell in solved if "refused" not in cell):
            derived = {"selected": len(cell["indices"]), "effective_count": np.exp(cell["entropy"])}
            cells.append(cell | derived | {"kernel": description["kernel"]})
            which, file_rows = origins([shard["rows"] for shard in listed], np.array(cell["indices"]))
            picks = zip(
                cell["indices"], cell["weights"], (listed[at]["file"] for at in which), file_rows, strict=True
            )
            rows += [(*(cell[key] for key in _PLACE), *pick) for pick in picks]
    return {
        "shards": pd.DataFrame(shards, columns=["dataset", "file", "bytes", "rows", "sha256"]),
        "sharded_grid": pd.DataFrame(cells, columns=[*_SETTING, *_SCORES]),
        "sharded_rows": pd.DataFrame(rows, columns=[*_PLACE, "row", "weight", "file", "file_row"]),
    }
