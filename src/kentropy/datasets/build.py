"""Makes the sample that a config entry describes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kentropy.datasets.bundled import load_bundled
from kentropy.datasets.expanding import DEFAULT_DIMENSION, DEFAULT_SIZE, Entry
from kentropy.datasets.generating import generate_own
from kentropy.datasets.generators import GENERATORS, Draw, worked_example
from kentropy.datasets.objects import open_file, open_objects
from kentropy.datasets.recipes import generator_files
from kentropy.datasets.samples import Sample
from kentropy.kernels.base import Kernel
from kentropy.kernels.custom import Custom, scale_meaning
from kentropy.kernels.metrics import RowKernel
from kentropy.kernels.pullback import Pullback
from kentropy.kernels.registry import kind_of
from kentropy.kernels.summary import Summary
from kentropy.kernels.texts import SentenceEmbedding
from kentropy.runtime.arrays import Indices
from kentropy.runtime.errors import InputError
from kentropy.scoring.scales import with_comparison_scale

# The distances between objects that are not points are stored up to this many of them: 32 MB.
MAX_STORED_DISTANCES = 2000
_ON_VECTORS = SentenceEmbedding | Summary | RowKernel
_EUCLIDEAN = ("laplace", "gaussian")
_KERNEL_NAMES = {"WeisfeilerLehman": "wl"}


def build_sample(recipe: Entry, **provenance: str) -> Sample:
    """Bad data gives a sample that holds only its `error`, so that the other data sets go on."""
    description = {"name": recipe["name"], "recipe": dict(recipe), **provenance}
    try:
        is_file = "file" in recipe or recipe.get("bundled") == "nci"
        facts, arrays, objects, kernel = _from_file(recipe) if is_file else _from_arrays(recipe)
        space = kernel.space(objects)
        facts |= {"size": len(space), "power": kernel.power, "scale_meaning": scale_meaning(kernel)}
        if (coordinates := arrays.get("points", arrays.get("vectors"))) is not None:
            facts["dimension"] = coordinates.shape[1]
        facts["default_scale"] = with_comparison_scale(kernel, space).length
        if "points" not in arrays and _is_told_by_distances(kernel) and len(space) <= MAX_STORED_DISTANCES:
            arrays["distances"] = space.distances(space)
    except InputError as error:
        return Sample({**description, "error": str(error)}, {})
    return Sample(description | facts, arrays)


def _is_told_by_distances(kernel: Kernel) -> bool:
    """Whether one matrix of distances and the power give K at every scale."""
    if isinstance(kernel, Pullback):
        return _is_told_by_distances(kernel.kernel)
    takes_scale = isinstance(kernel, Custom) and kernel.takes_scale
    profile = type(kernel).exponents, type(kernel).similarities
    return profile == (Kernel.exponents, Kernel.similarities) and not takes_scale


def source_arrays(recipe: Entry) -> dict[str, Any]:
    """The arrays of a generated or scikit-learn sample, which follow from the recipe alone."""
    if "bundled" in recipe:
        vectors, labels = load_bundled(recipe["bundled"])
        rows, held_out = split_rows(len(vectors), recipe)
    else:
        vectors, labels = _generate(recipe)
        rows, held_out = np.split(np.arange(len(vectors)), [recipe.get("size", DEFAULT_SIZE)])
    is_euclidean = recipe.get("kernel", "laplace").lower() in _EUCLIDEAN
    coordinates = "texts" if _has_texts(recipe) else "points" if is_euclidean else "vectors"
    return _parted({"rows": np.arange(len(vectors)), coordinates: vectors, "labels": labels}, rows, held_out)


def _has_texts(recipe: Entry) -> bool:
    return recipe.get("generator") == "texts"


def _from_arrays(recipe: Entry) -> tuple[dict[str, Any], dict[str, Any], Any, Kernel]:
    facts = {"kernel": recipe.get("kernel", "tfidf" if _has_texts(recipe) else "laplace")}
    if _has_texts(recipe):
        if facts["kernel"].lower() != "tfidf":
            raise InputError(
                f"generated texts have made-up words: compare them by tfidf, not {facts['kernel']}"
            )
    elif kind_of(facts["kernel"]) not in ("table", "embeddings", "function"):
        raise InputError(f"the kernel {facts['kernel']} does not compare rows of numbers")
    arrays = source_arrays(recipe)
    objects, _, kernel = open_objects(facts, arrays)
    return facts, arrays, objects, kernel


def _from_file(recipe: Entry) -> tuple[dict[str, Any], dict[str, Any], Any, Kernel]:
    digest, dataset = open_file(recipe)
    kernel, kind = dataset.kernel, type(dataset.kernel).__name__
    name = recipe.get("kernel") or _KERNEL_NAMES.get(kind, kind.lower())
    is_array = isinstance(dataset.objects, np.ndarray) and dataset.objects.dtype.kind != "O"
    is_points = is_array and name.lower() in _EUCLIDEAN
    chosen, held_out = split_rows(len(dataset), recipe)
    # Otherwise every later job would load the model and embed the texts again.
    stored = "points" if is_points else "vectors" if is_array and isinstance(kernel, _ON_VECTORS) else None
    arrays = _parted({"rows": dataset.rows} | ({stored: dataset.objects} if stored else {}), chosen, held_out)
    facts = {"kernel": name, "file_sha256": digest, "notes": dataset.description}
    if isinstance(kernel, Summary) and kernel.columns is not None:
        facts["columns"] = kernel.columns.tolist()
        facts |= {} if kernel.emphasis is None else {"emphasis": kernel.emphasis.tolist()}
    return facts, arrays, dataset.take(chosen), kernel


def _parted(whole: Mapping[str, Any], chosen: Indices, held_out: Indices) -> dict[str, Any]:
    arrays = {}
    for name, values in whole.items():
        if values is not None:
            arrays[name] = values[chosen]
            if len(held_out):
                arrays["held_out" if name in ("points", "vectors") else f"held_out_{name}"] = values[held_out]
    return arrays


def split_rows(total: int, recipe: Mapping[str, Any]) -> tuple[Indices, Indices]:
    """The sample's rows and the held-out ones, drawn at random and each in the source's order."""
    quarter = min(total // 4, recipe.get("size", total))
    held_out = recipe.get("held_out", quarter if "bundled" in recipe or "draw" in recipe else 0)
    size = recipe.get("size", total - held_out)
    if not 0 < size <= total:
        raise InputError(f"cannot draw {size} rows from the {total} that there are")
    if size == total and recipe.get("draw"):
        raise InputError(f"every draw would hold all {total} rows: give a smaller size, or hold some out")
    order = _chance(recipe).permutation(total)
    return np.sort(order[:size]), np.sort(order[size : size + held_out])


def _generate(recipe: Entry) -> Draw:
    if recipe["generator"] == "worked_example":
        return worked_example()[:, None], None
    if generator_files(recipe):
        return generate_own(recipe)
    size = recipe.get("size", DEFAULT_SIZE)
    options = {key: recipe[key] for key in ("components", "freedom") if key in recipe}
    if recipe["generator"] == "mixture" and recipe.get("draw"):
        options["population"] = recipe.get("seed", 0)
    total, dimension = size + recipe.get("held_out", size), recipe.get("dimension", DEFAULT_DIMENSION)
    return GENERATORS[recipe["generator"]](_chance(recipe), total, dimension, **options)


def _chance(recipe: Entry) -> np.random.Generator:
    """Draw 0 is the sample that the entry gives without draws."""
    seed, draw = recipe.get("seed", 0), recipe.get("draw", 0)
    return np.random.default_rng([seed, draw] if draw else seed)
