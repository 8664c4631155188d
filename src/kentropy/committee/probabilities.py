"""Reads a user's own committee's predictions, from tables or from NumPy arrays."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from kentropy.committee.disagreement import CRITERIA
from kentropy.committee.ranking import Scored
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError, reading
from kentropy.runtime.stamps import Watch
from kentropy.tables.table import Options


def score_predictions(
    paths: Sequence[Path], criterion: str = "jsd", options: Options | None = None
) -> Scored:
    """Each document's mean disagreement."""
    is_array = [path.suffix.lower() in (".npy", ".npz") for path in paths]
    if all(is_array):
        return _score_arrays(paths, criterion)
    if any(is_array):
        raise InputError(
            f"{paths[is_array.index(True)]} holds arrays but other files are tables: give one kind"
        )
    # Arrays are spared the import of pandas.
    from kentropy.committee.probability_tables import score_tables

    return score_tables(paths, criterion, options)


def _score_arrays(paths: Sequence[Path], criterion: str) -> Scored:
    names: list[str] = []
    shapes: list[tuple[int, ...]] = []
    scores = []
    for path in paths:
        for key, array in _arrays(path):
            name = key if key and len(paths) == 1 else "#".join(filter(None, [path.as_posix(), key]))
            if array.ndim != 3 or len(array) < 2 or not array.size:
                raise InputError(f"{name} has shape {array.shape}, not (2 or more members, tokens, labels)")
            if shapes and len(array) != shapes[0][0]:
                raise InputError(f"{name} has {len(array)} members but {names[0]} has {shapes[0][0]}")
            try:
                scores.append(CRITERIA[criterion](array).mean())
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            names.append(name)
            shapes.append(array.shape)
    if not names:
        raise InputError(f"{paths[0]} holds no arrays")
    return Scored(names, [shape[1] for shape in shapes], np.array(scores))


def _arrays(path: Path) -> Iterator[tuple[str, Floats]]:
    """One at a time, so that only one document is in memory."""
    watch = Watch([path])
    with reading(path):
        try:
            stored = np.load(path, mmap_mode="r")
            if isinstance(stored, np.ndarray):
                yield "", stored
            else:
                with stored:
                    yield from ((key, np.asarray(stored[key])) for key in stored)
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise InputError(
                f"{path} is not a file of numeric arrays from numpy.save or numpy.savez"
            ) from None
    watch.check()
