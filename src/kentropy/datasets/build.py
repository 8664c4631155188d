"""Makes the sample that a config entry describes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kentropy.arrays import Indices
from kentropy.datasets.bundled import load_bundled
from kentropy.datasets.generators import GENERATORS, Draw, worked_example
from kentropy.datasets.objects import open_objects
from kentropy.datasets.samples import Sample
from kentropy.pipeline.datasets import DEFAULT_DIMENSION, DEFAULT_SIZE, Entry
from kentropy.scales import comparison_scale


def build_sample(recipe: Entry, **provenance: str) -> Sample:
    """Bad data gives a sample that holds only its `error`, so that the other data sets go on."""
    description = {"name": recipe["name"], "recipe": dict(recipe), **provenance}
    try:
        arrays = source_arrays(recipe)
        description |= {"kernel": recipe.get("kernel", "laplace"), "size": len(arrays["rows"])}
        objects, _, kernel = open_objects(description, arrays)
        description["default_scale"] = kernel.scale or comparison_scale(kernel.space(objects))
    except ValueError as error:
        return Sample({**description, "error": str(error)}, {})
    return Sample(description, arrays)


def source_arrays(recipe: Entry) -> dict[str, Any]:
    """The arrays of a generated or bundled sample, which follow from the recipe alone."""
    if "bundled" in recipe:
        points, labels = load_bundled(recipe["bundled"])
        rows, held_out = split_rows(len(points), {"held_out": _quarter(len(points), recipe), **recipe})
    else:
        points, labels = _generate(recipe)
        rows, held_out = np.split(np.arange(len(points)), [recipe.get("size", DEFAULT_SIZE)])
    arrays = {"rows": rows, "points": points[rows]}
    if len(held_out):
        arrays |= {"held_out_rows": held_out, "held_out": points[held_out]}
    if labels is not None:
        arrays["labels"] = labels[rows]
        if len(held_out):
            arrays["held_out_labels"] = labels[held_out]
    return arrays


def split_rows(total: int, recipe: Mapping[str, Any]) -> tuple[Indices, Indices]:
    """The sample's rows and the held-out ones, drawn at random and each in the source's order."""
    held_out = recipe.get("held_out", 0)
    size = recipe.get("size", total - held_out)
    if not 0 < size <= total:
        raise ValueError(f"cannot draw {size} rows from the {total} that there are")
    order = np.random.default_rng(recipe.get("seed", 0)).permutation(total)
    return np.sort(order[:size]), np.sort(order[size : size + held_out])


def _quarter(total: int, recipe: Entry) -> int:
    return min(total // 4, recipe.get("size", total))


def _generate(recipe: Entry) -> Draw:
    if recipe["generator"] == "worked_example":
        return worked_example()[:, None], None
    size = recipe.get("size", DEFAULT_SIZE)
    options = {key: recipe[key] for key in ("components", "freedom") if key in recipe}
    random = np.random.default_rng(recipe.get("seed", 0))
    total, dimension = size + recipe.get("held_out", size), recipe.get("dimension", DEFAULT_DIMENSION)
    return GENERATORS[recipe["generator"]](random, total, dimension, **options)
