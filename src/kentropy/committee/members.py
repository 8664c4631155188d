"""A committee's predictions, with their labels aligned, handed out a block of tokens at a time."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from kentropy.arrays import Floats


class Predictions:
    """Views of the members' arrays. Nothing the size of the pool is copied."""

    def __init__(self, members: Any, labels: Sequence[Sequence[Hashable]] | None) -> None:
        if hasattr(members, "columns"):
            members = np.asarray(members)
        if not np.iterable(members) or hasattr(members, "keys"):
            raise ValueError(f"P must be a sequence with one entry a member, not {type(members).__name__}")
        members = list(members)
        if not members:
            raise ValueError("P has no members")
        self.arrays = [_as_numbers(member, number) for number, member in enumerate(members)]
        self.token_shape = self.arrays[0].shape[:-1]
        self.token_count = math.prod(self.token_shape)
        for number, array in enumerate(self.arrays):
            if array.shape[:-1] != self.token_shape:
                raise ValueError(
                    f"member {number} has shape {array.shape} but member 0 has {self.arrays[0].shape}: "
                    "all must predict the same tokens"
                )
        self.labels, self._columns = _align(self.arrays, _own_labels(members) if labels is None else labels)
        self._flat = [_flat_view(array) for array in self.arrays]

    def block(self, span: slice) -> Floats:
        """A new float64 array of (members, labels, tokens in `span`), 0 for a label not known."""
        block = np.empty((len(self.arrays), len(self.labels), span.stop - span.start))
        for rows, array, columns in zip(block, self._flat, self._columns, strict=True):
            if array.ndim == 2:
                values = array[span]
            else:
                values = array[np.unravel_index(np.arange(span.start, span.stop), self.token_shape)]
            if columns is None:
                rows[:] = values.T
            else:
                rows[:] = 0
                rows[columns] = values.T
        return block

    def fault(self, member: int, token: int) -> ValueError:
        """The error for a row that is not a distribution."""
        row = self.block(slice(token, token + 1))[member, :, 0]
        position = tuple(map(int, np.unravel_index(token, self.token_shape)))
        place = f"member {member}, token {position if len(position) > 1 else token}"
        return ValueError(f"{place}: {describe_fault(row, self.labels)}")


def describe_fault(row: Floats, labels: Sequence[Hashable]) -> str:
    """Why `row` is not a distribution."""
    for label, value in zip(labels, row, strict=True):
        if not 0 <= value < math.inf:
            cause = "negative" if value < 0 else "NaN" if math.isnan(value) else "infinite"
            return f"the probability of label {label!r} is {cause} ({value:g})"
    return f"the probabilities sum to {row.sum():.9g}, not 1"


def _as_numbers(member: Any, number: int) -> Floats:
    try:
        array = np.asarray(list(member.values()) if isinstance(member, dict) else member)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"member {number} is not a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"member {number} holds {array.dtype} values, not probabilities")
    if array.ndim == 0 or array.shape[-1] == 0:
        raise ValueError(f"P must have shape (members, ..., labels), but member {number} has no labels")
    return np.moveaxis(array, 0, -1) if isinstance(member, dict) else array


def _own_labels(members: list[Any]) -> list[list[Hashable]] | None:
    """The names that data frames, series and dictionaries carry."""
    names = [
        getattr(member, "columns", member.keys() if hasattr(member, "keys") else None) for member in members
    ]
    named = [list(own) for own in names if own is not None]
    if 0 < len(named) < len(members):
        raise ValueError("some members name their labels and some do not: pass labels=, one list a member")
    return named or None


def _align(
    arrays: list[Floats], labels: Sequence[Sequence[Hashable]] | None
) -> tuple[list[Hashable], list[list[int] | None]]:
    """All labels by first appearance, and each member's columns among them (None if all, in order)."""
    if labels is None:
        labels = [range(arrays[0].shape[-1])] * len(arrays)
    if len(labels) != len(arrays) or not all(np.iterable(own) and not isinstance(own, str) for own in labels):
        raise ValueError(f"labels must hold one list of names for each of the {len(arrays)} members")
    union: dict[Hashable, int] = {}
    columns = []
    for number, (array, names) in enumerate(zip(arrays, labels, strict=True)):
        own = [name.item() if isinstance(name, np.generic) else name for name in names]
        if not len(own) == len(set(own)) == array.shape[-1]:
            raise ValueError(
                f"member {number} has {array.shape[-1]} probabilities a token for the labels {own}: "
                "name each member's columns once with labels=, one list a member"
            )
        columns.append([union.setdefault(name, len(union)) for name in own])
    return list(union), [None if own == list(range(len(union))) else own for own in columns]


def _flat_view(array: Floats) -> Floats:
    """`array` as (tokens, labels) where that needs no copy, else as it is."""
    return array.reshape(-1, array.shape[-1]) if array.ndim == 1 or array.flags.c_contiguous else array
