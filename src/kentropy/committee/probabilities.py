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
    paths: Sequence[Path], criterion: str = "jsd", options: Options | None = None, unit: str | None = None
) -> Scored:
    """Each unit's mean disagreement. The default unit is the largest of which there are several."""
    is_array = [path.suffix.lower() in (".npy", ".npz") for path in paths]
    if all(is_array):
        return _score_arrays(paths, criterion, unit)
    if any(is_array):
        raise InputError(
            f"{paths[is_array.index(True)]} holds arrays but other files are tables: give one kind"
        )
    # Arrays are spared the import of pandas.
    from kentropy.committee.probability_tables import score_tables

    return score_tables(paths, criterion, options, unit)


def _score_arrays(paths: Sequence[Path], criterion: str, unit: str | None) -> Scored:
    if unit == "sentence":
        raise InputError("arrays do not mark sentences: save one array a sentence, or give tables")
    names: list[str] = []
    scores: list[Floats] = []
    members = 0
    for name, array in _documents(paths):
        if array.ndim != 3 or len(array) < 2 or not array.size:
            raise InputError(f"{name} has shape {array.shape}, not (2 or more members, tokens, labels)")
        if names and len(array) != members:
            raise InputError(f"{name} has {len(array)} members but {names[0]} has {members}")
        try:
            scores.append(CRITERIA[criterion](array))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        names.append(name)
        members = len(array)
    if not names:
        raise InputError(f"{paths[0]} holds no arrays")
    lengths = list(map(len, scores))
    if unit == "document" or (unit is None and len(names) > 1):
        return Scored("document", {"document": names}, lengths, np.array([own.mean() for own in scores]))
    places = {"document": np.repeat(names, lengths).tolist()} if len(names) > 1 else {}
    places["item"] = [item for length in lengths for item in range(length)]
    return Scored("item", places, [1] * sum(lengths), np.concatenate(scores))


def _documents(paths: Sequence[Path]) -> Iterator[tuple[str, Floats]]:
    """Named arrays. Those of (items, labels), as `predict_proba` gives, are the members of one document."""
    named = (
        (key if key and len(paths) == 1 else "#".join(filter(None, [path.as_posix(), key])), array)
        for path in paths
        for key, array in _arrays(path)
    )
    for name, array in named:
        if array.ndim == 2 and (others := list(named)):
            for other, own in others:
                if own.shape != array.shape:
                    raise InputError(f"{other} has shape {own.shape} but {name} has {array.shape}")
            array = np.stack([array, *(own for _, own in others)])
        yield name, array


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
