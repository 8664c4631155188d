"""The config's data sets as far as they can be known without opening them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kentropy.kernels.registry import kernel_files, kind_of
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.finding import find_code
from kentropy.store.provenance import Sources, sha256_if_readable

Entry = Mapping[str, Any]

GRID_KEYS = ("scales", "scale_unit", "sizes")
DEFAULT_SIZE, DEFAULT_DIMENSION = 500, 2
MAX_GENERATED_NUMBERS = 10**9
_DRAWN = {"size", "held_out", "seed"}
_OPTIONS = {
    "worked_example": set(),
    "gaussian": {*_DRAWN, "dimension"},
    "uniform": {*_DRAWN, "dimension"},
    "mixture": {*_DRAWN, "dimension", "components"},
    "heavy_tails": {*_DRAWN, "dimension", "freedom"},
    "bundled": _DRAWN,
    "file": {*_DRAWN, "columns"},
}
# Rough shapes, which only size the jobs.
_SHAPES = {"worked_example": (20, 1), "digits": (1800, 64), "nci": (5000, 32)}
_SHAPES |= dict.fromkeys(("china", "flower"), (273_280, 3))
_SMALL_TABLE = 500, 30
_FILE_COLUMNS, _FILE_BYTES_PER_CELL = 10, 6


def index_datasets(entries: Sequence[Entry]) -> dict[str, Entry]:
    """The entries by name, after the checks that a schema cannot word well."""
    taken = set()
    for position, entry in enumerate(entries):
        place = f"config.datasets[{position}] ({entry['name']})"
        if entry["name"].lower() in taken:
            raise InputError(f"{place}: an earlier data set has this name")
        taken.add(entry["name"].lower())
        _check_options(entry, place)
    return {entry["name"]: entry for entry in entries}


def _check_options(entry: Entry, place: str) -> None:
    sources = [key for key in ("generator", "bundled", "file") if key in entry]
    if len(sources) != 1:
        raise InputError(f"{place}: give exactly one of generator, bundled and file, not {sources or 'none'}")
    kind = entry.get("generator", sources[0])
    if unused := set(entry) - {"name", "kernel", *sources, *GRID_KEYS, *_OPTIONS[kind]}:
        raise InputError(f"{place}: {min(unused)!r} does not apply to a {kind} data set")
    try:
        kind_of(entry.get("kernel", "laplace"))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if "generator" in entry:
        rows, columns = rough_shape(entry)
        numbers = (rows + entry.get("held_out", rows)) * columns
        if numbers > MAX_GENERATED_NUMBERS:
            raise InputError(f"{place}: {numbers:,} numbers are more than {MAX_GENERATED_NUMBERS:,}")


def recipe(entry: Entry) -> dict[str, Any]:
    """The part of an entry that decides its sample."""
    return {key: value for key, value in entry.items() if key not in GRID_KEYS}


def kernel_code(entry: Entry) -> tuple[list[str], Sources]:
    """What decides the user's kernel, and its files. A missing one fails this data set alone, in its job."""
    for path in kernel_files(entry.get("kernel")):
        try:
            code = find_code(path)
        except InputError:
            return [], {path: sha256_if_readable(path)}
        return code.content(), {**code.files()}
    return [], {}


def rough_shape(entry: Entry) -> tuple[int, int]:
    """Rows and columns, near enough to size jobs by."""
    if "file" in entry:
        path = Path(entry["file"])
        columns = len(entry.get("columns", [])) or _FILE_COLUMNS
        size = path.stat().st_size if os.access(path, os.R_OK) else 0
        rows = 1 + size // (_FILE_COLUMNS * _FILE_BYTES_PER_CELL)
    elif "bundled" in entry:
        rows, columns = _SHAPES.get(entry["bundled"], _SMALL_TABLE)
    else:
        rows, columns = _SHAPES.get(entry["generator"], (DEFAULT_SIZE, DEFAULT_DIMENSION))
    return entry.get("size", rows), entry.get("dimension", columns)
