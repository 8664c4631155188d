"""Finds, in a table, the rows that another file lists: an earlier output, row numbers, or copied rows."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import ne
from pathlib import Path

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import cell_text
from kentropy.tables.molecule_files import MOLECULE_SUFFIXES
from kentropy.tables.names import fold
from kentropy.tables.objects.graphs import GRAPH_SUFFIXES
from kentropy.tables.objects.molecules import read_molecules
from kentropy.tables.objects.request import Request
from kentropy.tables.options import Options
from kentropy.tables.output import output_names, own_columns
from kentropy.tables.read import STANDARD_INPUT, read_table
from kentropy.tables.roles import numbers
from kentropy.tables.table import Table


@dataclass(frozen=True)
class Subset:
    rows: Indices
    weights: Floats | None = None


def read_subset(path: str | Path, table: Table) -> Subset:
    """The file may be a table as we write one, or a part of the data, saved in the way that the data was."""
    failures = []
    for read in _readings(Path(path), table):
        listed = None
        try:
            listed = read()
            return _locate(listed, table)
        except InputError as error:
            failures.append(error if listed is None else InputError(f"{path}: {error}"))
            if listed is not None and listed.has("row"):
                break
    raise failures[-1]


def _readings(path: Path, table: Table) -> Iterator[Callable[[], Table]]:
    request = Request(path, "", None, None, replace(table.options, ignore=(), sheet=None))
    if request.suffix in MOLECULE_SUFFIXES:
        yield lambda: read_molecules(request)[0]
        return
    yield lambda: read_table(path)
    if str(path) == STANDARD_INPUT:
        return
    if table.separator is None and request.suffix in (".txt", ".text", *GRAPH_SUFFIXES):
        yield lambda: read_molecules(request)[0] if table.smiles else request.lines(table.names[0])[0]
    elif request.options != Options():
        yield request.table


def _locate(listed: Table, table: Table) -> Subset:
    if listed.header == table.header != [""]:
        return Subset(_by_content(listed, table, table.names))
    if listed.has("row"):
        rows = _row_numbers(listed, "row", table)
        _check_cells(listed, table, rows)
        return Subset(rows, numbers(listed, "weight") if listed.has("weight") else None)
    shared = [name for name in listed.names if table.has(name) and any(listed.header)]
    if shared:
        weighted = "weight" in listed.names and "weight" not in shared
        return Subset(_by_content(listed, table, shared), numbers(listed, "weight") if weighted else None)
    if len(listed.names) == 1:
        return Subset(_row_numbers(listed, listed.names[0], table))
    raise InputError("it needs a `row` column of row numbers, or columns of the data such as an ID")


def _row_numbers(listed: Table, name: str, table: Table) -> Indices:
    values = numbers(listed, name)
    wrong = (values < 0) | (values >= len(table)) | (values % 1 != 0)
    if wrong.any():
        raise InputError(f"{values[wrong][0]:.15g} is not a row number from 0 to {len(table) - 1}")
    rows, counts = np.unique(values, return_counts=True)
    if counts.max() > 1:
        raise InputError(f"row {rows[counts.argmax()]:.0f} is listed {counts.max()} times")
    return values.astype(np.intp)


def _check_cells(listed: Table, table: Table, rows: Indices) -> None:
    """Row numbers mean nothing once the data has been sorted or replaced.

    A spreadsheet respells dates and a user fills in labels, so up to half of the columns may differ.
    """
    ours = own_columns(table)
    written = Table([*ours, *output_names(table)], []).names[len(ours) :]
    if len(listed.names) > len(ours) + 1 and not any(map(listed.has, written)):
        raise InputError("it shares no column with the data, so it was not picked from it")
    agreeing, differences = 0, []
    for name, cells in zip(written, zip(*table.rows(rows), strict=True), strict=True):
        if listed.has(name):
            texts, copies = [cell_text(cell) for cell in cells], listed.texts(name)
            differing = [at for at, text in enumerate(texts) if _key(text) != _key(copies[at])]
            agreeing += not differing and len(set(texts)) > 1
            differences += [(rows[at], copies[at], name, texts[at]) for at in differing[:1]]
    if len(differences) > agreeing:
        raise InputError(
            "its row {} has {!r} in column {!r}, but the data has {!r}. If the data has been reordered, "
            "drop the `row` column to match rows by their cells".format(*differences[0])
        )


def _by_content(listed: Table, table: Table, names: list[str]) -> Indices:
    def keys(source: Table, rows: Indices) -> list[tuple[object, ...]]:
        part = Table(names, [source.column(name) for name in names])
        return [tuple(_key(cell_text(cell)) for cell in row) for row in part.rows(rows)]

    wanted = keys(listed, np.arange(len(listed)))
    # One column narrows the search before whole rows are compared.
    sieve = max(range(len(names)), key=lambda place: len({key[place] for key in wanted}))
    sought, texts = {key[sieve] for key in wanted}, table.texts(names[sieve])
    fitting = {text for text in set(texts) if _key(text) in sought}
    candidates = np.flatnonzero([text in fitting for text in texts])
    places: dict[tuple[object, ...], deque[int]] = defaultdict(deque)
    for row, key in zip(candidates.tolist(), keys(table, candidates), strict=True):
        places[key].append(row)
    found = []
    for position, key in enumerate(wanted):
        if not places.get(key):
            if key in places:
                raise InputError(f"its row {position} is in the data fewer times than it is listed")
            alike = next((known for known in places if known[sieve] == key[sieve]), None)
            name = names[sieve if alike is None else list(map(ne, key, alike)).index(True)]
            raise InputError(
                f"its row {position} is not in the data: no such row has {listed.texts(name)[position]!r} in "
                f"column {name!r}. If that column was edited or respelt, drop it; an ID alone is enough"
            )
        found.append(places[key].popleft())
    return np.array(found, dtype=np.intp)


def _key(text: str) -> object:
    """Equal for a cell and for what a spreadsheet or pandas would save it as."""
    folded = fold(text).lstrip("'").removesuffix("t00:00:00")
    try:
        number = float(folded.replace(",", "."))
    except ValueError:
        return "" if folded == "na" else folded
    if folded.isdecimal() and number > 1e14:
        return int(folded)
    return "" if math.isnan(number) else float(f"{number:.14g}")
