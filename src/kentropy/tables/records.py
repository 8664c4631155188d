"""JSON: one record a line, or one array of records. A record is an object, or an array of cells."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain, islice, repeat
from operator import ior
from typing import Any

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables.cells import Cells
from kentropy.tables.options import Options
from kentropy.tables.table import Table

# Few enough records to stay in a core's cache until they are turned into columns.
_BATCH = 256
# It stands between lines that are decoded together, to show that each of them was one whole value.
_FENCE = 730_418_265_917_402_863


def read_json(lines: Iterator[str], options: Options) -> Table:
    columns: dict[str, list[Cells]] = {}
    waiting: list[dict[str, Any]] = []
    rows = values = 0
    for batch in filter(None, _batches(lines)):
        records = [record if isinstance(record, dict) else _named(record) for record in batch]
        names: dict[str, Any] = reduce(ior, records, {})
        columns |= {name: [] for name in names if name not in columns}
        waiting += records
        values += sum(map(len, records))
        # Records wait for as long as their columns would be nearly all blank.
        if len(columns) * (rows + len(waiting)) <= max(10**7, 100 * values):
            for name, pieces in columns.items():
                if rows and not pieces:
                    pieces.append(np.full(rows, None))
                cells = list(map(dict.get, waiting, repeat(name)))
                pieces.append(
                    np.fromiter(cells, float if set(map(type, cells)) == {float} else object, len(cells))
                )
            rows, waiting = rows + len(waiting), []
    if waiting:
        raise InputError(f"its records share too few keys to be a table: there are {len(columns):,} in all")
    return Table(list(columns), list(map(np.concatenate, columns.values())), options)


def _named(record: Any) -> dict[str, Any]:
    return {f"x{place}": cell for place, cell in enumerate(record if isinstance(record, list) else [record])}


def _batches(lines: Iterator[str]) -> Iterator[list[Any]]:
    """Many lines to a call of the decoder, which halves its time, for as long as each line is one value."""
    done = 0
    batch = list(islice(lines, _BATCH))
    while len(batch) > 1 and (records := _one_a_line(batch)):
        yield records
        done, batch = done + len(batch), list(islice(lines, _BATCH))
    records = _values("".join(chain(batch, lines)), done)
    yield records[0] if not done and len(records) == 1 and isinstance(records[0], list) else records


def _one_a_line(lines: list[str]) -> list[Any] | None:
    with suppress(ValueError, RecursionError):
        values = json.loads("[" + f",{_FENCE},".join(lines) + "]")
        if len(values) % 2 and values[1::2] == [_FENCE] * (len(lines) - 1):
            return values[::2]
    return None


def _values(text: str, lines_above: int) -> list[Any]:
    decode, values, end = json.JSONDecoder().raw_decode, [], 0
    skip_space = json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    try:
        while (end := skip_space(text, end).end()) < len(text):
            value, end = decode(text, end)
            values.append(value)
    except json.JSONDecodeError as error:
        line = lines_above + error.lineno
        raise InputError(f"line {line}, column {error.colno} is not JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:  # A number or a nest past Python's limits.
        raise InputError(f"its JSON is too large to decode: {error}") from None
    return values
