"""Turns a stored sample back into objects and their kernel."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kentropy.datasets.expanding import Entry
from kentropy.datasets.recipes import READING_KEYS
from kentropy.kernels.base import Kernel
from kentropy.kernels.custom import Custom
from kentropy.kernels.registry import make_kernel
from kentropy.kernels.summary import Summary
from kentropy.runtime.errors import InputError
from kentropy.runtime.stamps import Watch, changed_in_use
from kentropy.store.provenance import file_sha256
from kentropy.tables.options import NAMED_SEPARATORS, Options

if TYPE_CHECKING:
    from kentropy.tables.objects.dataset import Dataset


def open_objects(description: Mapping[str, Any], arrays: Mapping[str, Any]) -> tuple[Any, Any, Kernel]:
    """The objects, the held-out objects or None, and the kernel."""
    objects, held_out, kernel = _open(description, arrays)
    if isinstance(kernel, Custom):
        # Otherwise each cell of a sweep would call the user's function on every pair again.
        kernel = kernel.fixed_on(objects, arrays.get("distances"))
    if isinstance(kernel, Summary):
        kernel = Summary(None, description.get("columns"), description.get("emphasis"))
    # Otherwise a study that takes some of the objects would learn other ranks or rarities from those.
    return objects, held_out, kernel.learn(objects)


def _open(description: Mapping[str, Any], arrays: Mapping[str, Any]) -> tuple[Any, Any, Kernel]:
    if "texts" in arrays:
        return arrays["texts"], arrays.get("held_out_texts"), make_kernel(description["kernel"])
    vectors = arrays.get("points", arrays.get("vectors"))
    if vectors is not None:
        return vectors, arrays.get("held_out"), make_kernel(description["kernel"], objects=vectors)
    digest, dataset = open_file(description["recipe"])
    if digest != description["file_sha256"]:
        raise changed_in_use(source_file(description["recipe"]))
    objects, held_out = (
        dataset.take(np.searchsorted(dataset.rows, arrays[rows])) if rows in arrays else None
        for rows in ("rows", "held_out_rows")
    )
    return objects, held_out, dataset.kernel


def source_file(recipe: Entry) -> Path:
    if "file" in recipe:
        return Path(recipe["file"])
    from kentropy.runtime.extras import require

    return Path(require("rdkit.RDConfig").RDDataDir, "NCI", "first_5K.smi")


def open_file(recipe: Entry) -> tuple[str, "Dataset"]:
    """The file's SHA-256, and what it held when it had that."""
    from kentropy.tables.objects import load

    path = source_file(recipe)
    if path.is_dir():
        raise InputError(f"{path} is a folder: name it under `files`, and not `file`")
    watch = Watch([path])
    columns = [str(name) for name in recipe.get("columns", [])]
    dataset = load(path, recipe.get("kernel"), columns, options=reading_options(recipe))
    digest = file_sha256(path)
    watch.check()
    return digest, dataset


def reading_options(recipe: Entry) -> Options:
    given: dict[str, Any] = {key: recipe[key] for key in READING_KEYS if key in recipe}
    given |= {key: tuple(map(str, value)) for key, value in given.items() if isinstance(value, list)}
    given |= {
        key: {str(k): v for k, v in value.items()} for key, value in given.items() if isinstance(value, dict)
    }
    if "separator" in given:
        given["separator"] = NAMED_SEPARATORS.get(given["separator"], given["separator"])
    return Options(**given)
