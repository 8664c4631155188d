"""What the first pass learns of a data set, which lets any shard be encoded as a part of the whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kentropy.kernels.base import Kernel
from kentropy.kernels.molecules import Tanimoto
from kentropy.runtime.arrays import Floats, Indices, origins
from kentropy.runtime.errors import InputError
from kentropy.shards.encoder import Encoder, learn_encoder
from kentropy.shards.listing import measure
from kentropy.shards.reading import by_shard
from kentropy.shards.roles import check_lengths, marks_of
from kentropy.shards.rows import Rows
from kentropy.shards.source import Piece, Source
from kentropy.shards.survey import ROW_BITS, Survey, survey_shard
from kentropy.tables.stacking import excerpt

_MOST_NOTES = 6


@dataclass(frozen=True)
class Whole:
    """`sample` is random, with a few extreme rows. `counts` says how many rows each of them stands for."""

    source: Source
    survey: Survey
    encoder: Encoder
    kernel: Kernel
    sizes: Indices
    group_names: list[Any]
    group_sizes: Indices
    group_masses: Floats
    sample: Rows
    counts: Floats
    notes: list[str]

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum([0, *self.sizes])

    @property
    def width(self) -> int:
        """The values in an object. Bits that have a byte each take an eighth of a value's memory."""
        row = self.sample.objects[0]
        return max(1, row.nbytes // 8) if isinstance(self.kernel, Tanimoto) else row.size

    def rows_of(self, shard: int) -> Iterator[Rows]:
        """A shard's pieces, encoded."""
        return filter(len, map(self._encoded, self.source.pieces(shard)))

    def by_shard(self, label: str) -> Iterator[tuple[int, Iterator[Rows]]]:
        return by_shard(self.rows_of, range(len(self.sizes)), label, len(self), len)

    def every_piece(self, label: str) -> Iterator[Rows]:
        return (rows for _, pieces in self.by_shard(label) for rows in pieces)

    def pieces_with(self, positions: Indices) -> Iterator[tuple[Piece, Indices]]:
        """For rising positions, each piece that has some, and their rows in it."""
        shards, rows = origins(self.sizes.tolist(), positions)

        def read(shard: int) -> Iterator[tuple[Piece, Indices]]:
            wanted = rows[shards == shard]
            for piece in self.source.pieces(shard):
                own = wanted[(wanted >= piece.first) & (wanted < piece.first + len(piece.table))]
                if len(own):
                    yield piece, own - piece.first
                if piece.first + len(piece.table) > wanted[-1]:
                    return

        needed = np.unique(shards).tolist()
        for _, found in by_shard(read, needed, "Fetching rows", len(rows), lambda found: len(found[1])):
            yield from found

    def rows_at(self, positions: Indices) -> Rows:
        """For rising positions."""
        parts = [self._encoded(piece, own) for piece, own in self.pieces_with(positions)]
        found = Rows.joined([self.sample.take(positions[:0]), *parts])
        if len(found) < len(positions):
            raise InputError(f"row {np.setdiff1d(positions, found.positions)[0]} could not be measured")
        return found

    def _encoded(self, piece: Piece, only: Indices | None = None) -> Rows:
        start = int(self.starts[piece.shard]) + piece.first
        marks = marks_of(piece.table, self.source.roles, start)
        table = piece.table if only is None else excerpt(piece.table, only)
        objects, rows = self.encoder(self.source.measurable(table))
        rows = rows if only is None else only[rows]
        groups = np.array([self._group_numbers.get(name, -1) for name in marks.names], np.intp)
        return Rows(
            objects, start + rows, marks.weights[rows], marks.quality[rows], groups[marks.groups[rows]]
        )

    @cached_property
    def _group_numbers(self) -> dict[Any, int]:
        return {name: number for number, name in enumerate(self.group_names)}


def survey_all(source: Source) -> Survey:
    """The first pass, in this process."""
    survey, shards = Survey.empty(source), range(len(source.shards))
    rows = measure(source.shards)[0]
    for _, pieces in by_shard(source.pieces, shards, "Surveying", rows, lambda piece: len(piece.table)):
        survey.absorb(survey_shard(source, pieces, survey.rows, survey.last_turn))
    survey.compact()
    return survey


def learn(source: Source, survey: Survey) -> Whole:
    """From the survey of all the shards."""
    check_lengths(source.roles, survey.rows)
    group_sizes, group_masses = np.array(list(survey.group_totals.values())).T
    if not group_masses.any():
        raise InputError("sample_weight is all zero: at least one weight must be positive")
    sizes = np.array([survey.shard_totals.get(shard, [0])[0] for shard in range(len(source.shards))], np.intp)
    ((table, keys, turns, weights),) = survey.drawn
    shards, rows = np.divmod(keys, 1 << ROW_BITS)
    table = replace(table, place=lambda row: f"row {rows[row]} of {source.names[shards[row]]}")
    encoder = learn_encoder(source, table, survey.rows, survey.census)
    objects, measured = encoder(table)
    if 2 * len(measured) < len(table):
        raise InputError(f"most of {encoder.smiles!r} is not SMILES that RDKit can parse")

    # A row is in the sample with this chance. A witness that is not stands for itself alone.
    counts = np.ones(len(table))
    drawn = turns < survey.last_turn
    counts[drawn] = -1 / np.expm1(-weights[drawn] * survey.last_turn)
    positions, masses = (np.cumsum([0, *sizes])[shards] + rows)[measured], (counts * weights)[measured]
    sample = Rows(objects, positions, masses, np.zeros(len(masses)), np.zeros(len(masses), np.intp))
    kernel = encoder.kernel.learn(objects, masses)
    more = len(survey.notes) - _MOST_NOTES
    notes = survey.notes[:_MOST_NOTES] + [f"and {more:,} more such notes"] * (more > 0)
    whole = Whole(
        source,
        survey,
        encoder,
        kernel,
        sizes,
        list(survey.group_totals),
        group_sizes.astype(np.intp),
        group_masses,
        sample,
        counts[measured],
        notes,
    )
    # Now that the columns' spellings are known, any cell that is wrong shows.
    for shard in sorted(survey.doubts):
        for _ in whole.rows_of(shard):
            pass
    return whole
