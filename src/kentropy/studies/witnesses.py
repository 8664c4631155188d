"""Measurements that carry what a search found, so that the audit can recompute them without searching."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

# Each quantity's name, its value, and perhaps a witness: a dict of rows, weights and the like.
Measurement = tuple[str, Any] | tuple[str, Any, dict[str, Any]]
Measurements = Iterator[Measurement]


def as_text(witness: Any) -> str:
    return json.dumps(witness, default=lambda values: np.asarray(values).tolist())


def witness_of(selection: Any) -> dict[str, Any]:
    return {"rows": selection.indices, "weights": selection.weights, "scale": selection.kernel.length}


def tabulate(
    measurements: Iterable[Measurement], key: str = "quantity", value: str = "value"
) -> pd.DataFrame:
    rows = [(name, float(found), "".join(map(as_text, rest))) for name, found, *rest in measurements]
    return pd.DataFrame(rows, columns=[key, value, "witness"])
