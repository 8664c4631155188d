"""Euclidean distance between sparse rows, in memory that follows the number of entries alone."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.copies import first_equal_rows
from kentropy.kernels.sparse_loops import Keys, Postings, Rows, digests, fill_distances
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map, spans

_EMPTY_KEY = np.iinfo(np.int64).min
# Squares of entries must stay within float64.
_MAGNITUDE_LIMIT = 1e140


@dataclass(eq=False)
class SparseSpace(Space):
    """Rows that are ranges of shared arrays, so that `take` copies no entries. Keys are any int64."""

    keys: Keys
    values: Floats
    starts: Indices
    ends: Indices
    squared_lengths: Floats

    def __post_init__(self) -> None:
        self._index: Postings | None = None

    @classmethod
    def of(cls, bounds: Indices, keys: Keys, values: Floats) -> Self:
        """Rows of non-zero entries in the order of their keys. Row i runs from `bounds[i]` to the next."""
        lengths, filled = np.zeros(len(bounds) - 1), np.flatnonzero(np.diff(bounds))
        lengths[filled] = np.add.reduceat(values * values, bounds[filled])
        return cls(keys, values, bounds[:-1], bounds[1:], lengths)

    @classmethod
    def of_directions(cls, owners: Indices, keys: Keys, values: Floats, count: int) -> Self:
        """`count` rows of length 1, from non-zero entries sorted by their row, `owners`, and then by key.

        Empty rows share a direction at right angles to all others.
        """
        largest = np.zeros(count)
        np.maximum.at(largest, owners, np.abs(values))
        # Dividing by the largest entry first makes proportional rows of counts equal to the last bit.
        values = values / largest[owners]
        values /= np.sqrt(np.bincount(owners, values * values))[owners]
        empty = np.flatnonzero(largest == 0)
        places = np.searchsorted(owners, empty)
        bounds = np.searchsorted(np.insert(owners, places, empty), np.arange(count + 1))
        return cls.of(bounds, np.insert(keys, places, _EMPTY_KEY), np.insert(values, places, 1.0))

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Indices | slice) -> Self:
        starts, ends = np.ascontiguousarray(self.starts[rows]), np.ascontiguousarray(self.ends[rows])
        lengths = np.ascontiguousarray(self.squared_lengths[rows])
        return type(self)(self.keys, self.values, starts, ends, lengths)

    def distances(self, other: Self) -> Floats:
        block = np.empty((len(self), len(other)))
        fill_distances(self._rows, other._rows, other._postings, block)
        return block

    def first_copies(self) -> Indices:
        parts = parallel_map(lambda span: digests(self.take(span)._rows), spans(len(self), 4096))
        return first_equal_rows(np.concatenate(parts))

    def empties(self) -> Indices:
        single = np.flatnonzero(self.ends - self.starts == 1)
        return single[self.keys[self.starts[single]] == _EMPTY_KEY]

    def pair_cost(self) -> float:
        # Two rows cost a product for each key that they share.
        sample = self.take(slice(0, None, len(self) // 256 + 1))
        shares = np.diff(sample._postings.bounds) / len(sample)
        return 4.0 + float(np.sum(shares * shares))

    @property
    def _rows(self) -> Rows:
        return self.keys, self.values, self.starts, self.ends, self.squared_lengths

    @property
    def _postings(self) -> Postings:
        if self._index is None:
            self._index = self._inverted()
        return self._index

    def _inverted(self) -> Postings:
        from scipy.sparse import csr_array

        bounds = np.append(0, np.cumsum(self.ends - self.starts))
        entries = np.repeat(self.starts - bounds[:-1], np.diff(bounds)) + np.arange(bounds[-1])
        keys = self.keys[entries]
        # Only each key's first entry is sorted, which is far quicker than sorting them all.
        first, ranks = first_equal_rows(keys[:, None]), np.empty(len(keys), np.intp)
        leading = np.flatnonzero(first == np.arange(len(keys)))
        known, ranks[leading] = np.unique(keys[leading], return_inverse=True)
        by_key = csr_array((self.values[entries], ranks[first], bounds), (len(self), len(known))).tocsc()
        return Postings(known, by_key.indptr.astype(np.intp), by_key.indices.astype(np.uint32), by_key.data)


def is_sparse(objects: Any) -> bool:
    """Whether this is a SciPy sparse matrix or array, without importing SciPy."""
    return hasattr(objects, "tocsr")


def sparse_space(matrix: Any, name: str = "X", directions: bool = False) -> SparseSpace:
    """The rows of a SciPy sparse matrix, or their directions."""
    from scipy.sparse import csr_array

    if np.ndim(matrix) != 2 or 0 in np.shape(matrix):
        raise InputError(f"{name} must have rows and columns, but has shape {np.shape(matrix)}")
    rows = csr_array(matrix)
    if rows.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {rows.dtype}")
    bounds, keys, values = _tidy_entries(rows)
    largest = max(values.max(), -values.min()) if len(values) else 1.0
    if not np.isfinite(largest):
        entry = np.isfinite(values).argmin()
        row = np.searchsorted(bounds, entry, side="right") - 1
        raise InputError(f"{name} holds {values[entry]} in row {row}, column {keys[entry]}")
    if directions:
        owners = np.repeat(np.arange(rows.shape[0]), np.diff(bounds))
        return SparseSpace.of_directions(owners, keys, values, rows.shape[0])
    if not 1 / _MAGNITUDE_LIMIT <= largest <= _MAGNITUDE_LIMIT:
        raise InputError(f"the largest entry of {name}, {largest:g}, cannot be squared; rescale the matrix")
    return SparseSpace.of(bounds, keys, values)


def _tidy_entries(rows: Any) -> tuple[Indices, Keys, Floats]:
    """A copy of a CSR array's entries, with each row's columns in order, and no repeats or zeros."""
    rows = rows.astype(np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows.indptr.astype(np.intp), rows.indices.astype(np.int64), rows.data


def sparse_spaces(first: Any, second: Any, directions: bool = False) -> tuple[SparseSpace, SparseSpace]:
    """The rows of two matrices with the same columns, either of which may be dense."""
    first, second = (matrix if is_sparse(matrix) else np.asarray(matrix) for matrix in (first, second))
    spaces = sparse_space(first, "X", directions), sparse_space(second, "Y", directions)
    if first.shape[1] != second.shape[1]:
        raise InputError(f"X has {first.shape[1]} columns but Y has {second.shape[1]}")
    return spaces


def hashed(words: Iterable[str]) -> Keys:
    """A key for each word that is the same in every process, so that no vocabulary need be shared."""
    codes = (hashlib.blake2b(word.encode(errors="surrogatepass"), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(codes), dtype="<i8").astype(np.int64)


def tally(owners: Indices, codes: Indices) -> tuple[Indices, Indices, Floats]:
    """Each distinct pair of an owner and a code, in sorted order, with how often it occurs."""
    width = codes.max(initial=0) + 1
    pairs, counts = np.unique(owners * width + codes, return_counts=True)
    return pairs // width, pairs % width, counts.astype(np.float64)
