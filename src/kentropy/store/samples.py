"""Stored samples: named arrays and a description. docs/results.md has the fields."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.runtime.atomic import atomic_path
from kentropy.store.layout import FORMAT_VERSION, versioned
from kentropy.store.outside import hide_in


def write_sample(path: str | Path, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    description = json.dumps({"format": FORMAT_VERSION, **hide_in(facts, "error")})
    if pickled := [name for name, array in arrays.items() if array.dtype.hasobject]:
        raise TypeError(f"a sample holds no pickles, but {pickled} would need them")
    with atomic_path(path) as partial:
        np.savez(partial, description=np.array(description), **arrays)


def read_description(path: str | Path) -> dict[str, Any]:
    """Holds `error`, and little else, if the data set could not be read."""
    with np.load(path) as stored:
        description = json.loads(stored["description"].item())
    return versioned(description, path)


def read_arrays(path: str | Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return {name: stored[name] for name in stored if name != "description"}
