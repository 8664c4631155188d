"""The first pass: counts, moments, a random sample, and the rows that the sample would miss.

A *witness* is a row with a column's least or greatest value, its first blank, or a label's first use. With
those beside it, a sample shows each column to be what it is in the whole.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.runtime.errors import InputError
from kentropy.shards.roles import marks_of
from kentropy.shards.source import Piece, Source
from kentropy.tables import uses
from kentropy.tables.census import Census
from kentropy.tables.deciding import decide
from kentropy.tables.parse import Column
from kentropy.tables.stacking import concatenated, excerpt
from kentropy.tables.table import Table

SAMPLE_CELLS, SAMPLE_ROWS = 1 << 21, (1 << 13, 1 << 16)
_MOST_LABELS = 1024
# Until the shards' lengths are known, a row's key is its shard's number above these bits, and its row below.
ROW_BITS = 40


class Drawn(NamedTuple):
    """Rows in the data's order. The sample is those that come earliest by `turns`, which are random."""

    table: Table
    keys: Indices
    turns: Floats
    weights: Floats

    def take(self, rows: Indices) -> "Drawn":
        table = excerpt(self.table, rows)
        # Only cells are needed, and only they can be stored.
        table = Table(table.header, table.columns, table.options, [], table.separator, table.matrix)
        return Drawn(table, self.keys[rows], self.turns[rows], self.weights[rows])


@dataclass
class Survey:
    """Of consecutive pieces. A total is a count of rows and the sum of their weights."""

    size: int
    shard_totals: dict[int, Floats] = field(default_factory=dict)
    group_totals: dict[Any, Floats] = field(default_factory=dict)
    census: dict[str, Census] = field(default_factory=dict)
    # By column, and by what is witnessed: the least score so far, and its row's key.
    witnesses: dict[str, dict[str, tuple[float, int]]] = field(default_factory=dict)
    # Shards with cells that a piece cannot interpret alone, such as 01/02/2024.
    doubts: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    drawn: list[Drawn] = field(default_factory=list)
    # No row with a later turn is in the sample.
    last_turn: float = np.inf

    @classmethod
    def empty(cls, source: Source) -> Self:
        return cls(int(np.clip(SAMPLE_CELLS / source.width, *SAMPLE_ROWS)))

    @property
    def rows(self) -> int:
        return int(sum(total[0] for total in self.shard_totals.values()))

    def absorb(self, later: "Survey") -> None:
        _add(self.shard_totals, later.shard_totals)
        _add(self.group_totals, later.group_totals)
        _add(self.census, later.census)
        for name, found in later.witnesses.items():
            known = self.witnesses.setdefault(name, {})
            for what, witness in found.items():
                if what in known or len(known) < _MOST_LABELS or not what.startswith("label"):
                    known[what] = min(known.get(what, witness), witness)
        self.doubts |= later.doubts
        self.notes += later.notes
        self.drawn += later.drawn
        self.last_turn = min(self.last_turn, later.last_turn)
        if sum(len(part.keys) for part in self.drawn) > 2 * self.size or len(self.drawn) > 64:
            self.compact()

    def compact(self) -> None:
        """Leaves one part in `drawn`, of the sample and the witnesses."""
        if self.drawn:
            tables, *arrays = zip(*self.drawn, strict=True)
            self.drawn = [self.needed(Drawn(concatenated(tables), *map(np.concatenate, arrays)))]

    def needed(self, drawn: Drawn) -> Drawn:
        if len(drawn.turns) > self.size:
            self.last_turn = min(self.last_turn, np.partition(drawn.turns, self.size)[self.size])
        witnesses = [key for found in self.witnesses.values() for _, key in found.values()]
        return drawn.take(np.flatnonzero((drawn.turns < self.last_turn) | np.isin(drawn.keys, witnesses)))


def _add(totals: dict[Any, Any], later: dict[Any, Any]) -> None:
    for key, amount in later.items():
        totals[key] = totals[key] + amount if key in totals else amount


def survey_shard(
    source: Source, pieces: Iterable[Piece], start: int = 0, last_turn: float = np.inf
) -> Survey:
    """Of one shard's pieces. What is known from the shards before it may be given, and only saves work.

    `start`, the shard's position in the data set, is needed only for roles that are arrays.
    """
    survey = replace(Survey.empty(source), last_turn=last_turn)
    for piece in pieces:
        survey.absorb(_survey_piece(source, piece, start, survey.last_turn))
    survey.compact()
    return survey


def merged(source: Source, surveys: Iterable[Survey]) -> Survey:
    """Of the shards' surveys, in order."""
    whole = Survey.empty(source)
    for survey in surveys:
        whole.absorb(survey)
    whole.compact()
    return whole


def uniforms(seed: int, shard: int, first: int, count: int) -> Floats:
    """One for each row of a piece, whichever way its shard was cut into pieces."""
    generator = np.random.PCG64([seed, shard])
    return np.random.Generator(generator.advance(first)).random(count)


def _survey_piece(source: Source, piece: Piece, start: int, last_turn: float) -> Survey:
    table, marks = source.measurable(piece.table), marks_of(piece.table, source.roles, start + piece.first)
    keys = (piece.shard << ROW_BITS) + piece.first + np.arange(len(table))
    survey = replace(Survey.empty(source), last_turn=last_turn)
    survey.notes = [f"{source.names[piece.shard]}: {note}" for note in table.notes]
    totals = np.column_stack([tally(marks.groups, of, len(marks.names)) for of in (keys >= 0, marks.weights)])
    survey.group_totals = {name: total for name, total in zip(marks.names, totals, strict=True) if total[0]}
    survey.shard_totals = {piece.shard: totals.sum(axis=0)}
    is_changed = table.options.standardise or table.options.missing or source.columns is not None
    if table.matrix is None or is_changed or not np.isfinite(table.matrix.sum(dtype=float)):
        # Whether -9999 is far from the rest shows only in the whole.
        lenient = replace(table, options=replace(table.options, keep_extremes=True))
        for name in (name for name in table.chosen(source.columns) if name not in source.texts):
            try:
                survey.census[name], found = _inspect(Column(lenient, name), source.columns is not None)
                survey.witnesses[name] = {what: (score, int(keys[row])) for what, score, row in found}
            except InputError:
                survey.doubts.add(piece.shard)
    with np.errstate(divide="ignore", over="ignore"):
        turns = -np.log(uniforms(0, piece.shard, piece.first, len(table))) / marks.weights
    survey.drawn = [survey.needed(Drawn(table, keys, turns, marks.weights))]
    return survey


def _inspect(column: Column, named: bool) -> tuple[Census, list[tuple[str, float, int]]]:
    """The column's census, and its witnesses with their scores and rows."""
    use, values = decide(column, named)
    if use.kind in (uses.CONSTANT, uses.SPARSE):
        use, values = decide(column, named=True)
    if use.kind == uses.EMPTY:
        return Census(blanks=len(column.cells)), [("blank", 0.0, 0)]
    if values is None:
        return Census(), []
    if isinstance(use, uses.Labels):
        blank = values < 0
        census, found = Census(blanks=int(blank.sum())), list(islice(_first_uses(use, values), _MOST_LABELS))
    else:
        leading = values.reshape(len(values), -1)[:, 0]
        blank, census = np.isnan(leading), Census.of(values)
        low, high = (np.nanargmin(leading), np.nanargmax(leading)) if census.blanks else _ends(leading)
        found = [("low", leading[low], int(low)), ("high", -leading[high], int(high))]
    return census, found + [("blank", 0.0, int(blank.argmax()))] * bool(census.blanks)


def _ends(values: Floats) -> tuple[Any, Any]:
    return values.argmin(), values.argmax()


def _first_uses(use: uses.Labels, codes: Indices) -> Iterator[tuple[str, float, int]]:
    """Labels are numbered in order of first appearance."""
    rows = np.searchsorted(np.maximum.accumulate(codes), np.arange(len(use.labels)))
    return ((f"label {label}", 0.0, int(row)) for label, row in zip(use.labels, rows, strict=True))
