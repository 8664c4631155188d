"""The config's data sets as far as they can be known without opening them."""

import os
from collections.abc import Sequence
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kentropy.datasets.expanding import DEFAULT_DIMENSION, DEFAULT_SIZE, Entry, expand
from kentropy.kernels.registry import PIECEWISE_KINDS, kernel_files, kind_of
from kentropy.runtime.combinations import MAX_COMBINATIONS
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.finding import find_code
from kentropy.store.provenance import Sources, sha256_if_readable
from kentropy.tables.options import Options

GRID_KEYS = ("scales", "scale_unit", "sizes")
MAX_GENERATED_NUMBERS = 10**9
READING_KEYS = tuple(field.name for field in fields(Options))
_DRAWN = {"size", "held_out", "seed", "draws"}
_OPTIONS = {
    "worked_example": set(),
    "gaussian": {*_DRAWN, "dimension"},
    "uniform": {*_DRAWN, "dimension"},
    "mixture": {*_DRAWN, "dimension", "components"},
    "heavy_tails": {*_DRAWN, "dimension", "freedom"},
    "texts": _DRAWN,
    "bundled": {*_DRAWN, "optional"},
    "file": {*_DRAWN, "columns", *READING_KEYS},
    "files": {"columns", *READING_KEYS},
    "generated": {*_DRAWN, "dimension", "options"},
}
# Rough shapes, which only size the jobs.
_SHAPES = {"worked_example": (20, 1), "digits": (1800, 64), "nci": (5000, 32), "texts": (DEFAULT_SIZE, 200)}
_SHAPES |= dict.fromkeys(("china", "flower"), (273_280, 3))
_SMALL_TABLE = 500, 30
_FILE_COLUMNS, _FILE_BYTES_PER_CELL = 10, 6


def index_datasets(entries: Sequence[Entry]) -> dict[str, Entry]:
    """An entry for each sample by its name, after the checks that a schema cannot word well."""
    samples: dict[str, Entry] = {}
    taken: set[str] = set()
    for position, entry in enumerate(entries):
        try:
            _check_keys(entry)
            expanded = {sample["name"]: sample for sample in expand(entry)}
            if taken & (names := {name.lower() for name in [entry["name"], *expanded]}):
                raise InputError("an earlier data set has this name")
            for sample in expanded.values():
                _check_values(sample)
        except InputError as error:
            raise InputError(f"config.datasets[{position}] ({entry['name']}): {error}") from None
        samples |= expanded
        taken |= names
        if len(samples) > MAX_COMBINATIONS:
            raise InputError(f"config.datasets: there are more than {MAX_COMBINATIONS:,} samples")
    return samples


def is_available(entry: Entry) -> bool:
    """Whether the run has it. Optional molecules are left out where RDKit is not installed."""
    return not (entry.get("optional") and entry.get("bundled") == "nci" and find_spec("rdkit") is None)


def _check_keys(entry: Entry) -> None:
    sources = [key for key in ("generator", "bundled", "file", "files") if key in entry]
    if len(sources) != 1:
        raise InputError(f"give exactly one of generator, bundled, file and files, not {sources or 'none'}")
    kind = "generated" if generator_files(entry) else entry.get("generator", sources[0])
    if unused := set(entry) - {"name", "kernel", *sources, *GRID_KEYS, *_OPTIONS[kind]}:
        advice = "; a generator of your own takes it under `options`" if kind == "generated" else ""
        kind = "sharded" if kind == "files" else kind
        raise InputError(f"{min(unused)!r} does not apply to a {kind} data set{advice}")
    if taken := {"size", "dimension", "seed", "kernel", "draw"} & entry.get("options", {}).keys():
        raise InputError(f"{min(taken)!r} cannot be one of the generator's options")


def _check_values(entry: Entry) -> None:
    kind = kind_of(entry.get("kernel", "laplace"))
    if "files" in entry and kind not in PIECEWISE_KINDS:
        raise InputError(
            f"shards hold tables, embeddings or molecules, which {entry['kernel']} does not compare"
        )
    if "generator" in entry:
        rows, columns = rough_shape(entry)
        numbers = (rows + entry.get("held_out", rows)) * columns
        if numbers > MAX_GENERATED_NUMBERS:
            raise InputError(f"{numbers:,} numbers are more than {MAX_GENERATED_NUMBERS:,}")


def recipe(entry: Entry) -> dict[str, Any]:
    """The part of an entry that decides its sample."""
    return {key: value for key, value in entry.items() if key not in GRID_KEYS}


def generator_files(entry: Entry) -> list[str]:
    """The file or module of the user's own generator, if the entry names one."""
    place = entry.get("generator", "").rpartition(":")[0]
    return [place] if place else []


def kernel_code(entry: Entry) -> tuple[list[str], Sources]:
    return _code_in(kernel_files(entry.get("kernel")))


def generator_code(entry: Entry) -> tuple[list[str], Sources]:
    return _code_in(generator_files(entry))


def _code_in(places: Sequence[str]) -> tuple[list[str], Sources]:
    """What decides the user's code, and its files. A missing one fails this data set alone, in its job."""
    for path in places:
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
