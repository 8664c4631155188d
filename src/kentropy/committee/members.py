"""A committee's predictions, with their labels aligned, handed out a block of tokens at a time."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError


class Predictions:
    """Views of the members' arrays. Nothing the size of the pool is copied."""

    def __init__(self, members: Any, labels: Sequence[Sequence[Hashable]] | None) -> None:
        if hasattr(members, "columns"):
            members = np.asarray(members)
        if not np.iterable(members) or hasattr(members, "keys"):
            raise InputError(f"P must be a sequence with one entry a member, not {type(members).__name__}")
        members = list(members)
        if not members:
            raise InputError("P has no members")
        arrays = [_as_numbers(member, number) for number, member in enumerate(members)]
        self.member_count, self.token_shape = len(arrays), arrays[0].shape[:-1]
        for number, array in enumerate(arrays):
            if array.shape[:-1] != self.token_shape:
                raise InputError(
                    f"member {number} has shape {array.shape} but member 0 has {arrays[0].shape}: "
                    "all must predict the same tokens"
                )
        self.precision = max(float(np.finfo(own.dtype).eps) if own.dtype.kind == "f" else 0 for own in arrays)
        self.labels, self._columns = _align(arrays, _own_labels(members) if labels is None else labels)
        self._flat = [_flat_view(array) for array in arrays]

    def block(self, span: slice) -> Floats:
        """Those tokens as float64 (members, tokens, labels), with 0 for a label that a member lacks."""
        block = np.empty((self.member_count, span.stop - span.start, len(self.labels)))
        for rows, array, columns in zip(block, self._flat, self._columns, strict=True):
            if array.ndim == 2:
                values = array[span]
            else:
                values = array[np.unravel_index(np.arange(span.start, span.stop), self.token_shape)]
            if columns is None:
                rows[:] = values
            else:
                rows[:] = 0
                rows[:, columns] = values
        return block

    def fault(self, member: int, token: int) -> InputError:
        """The error for a row that is not a distribution."""
        row = self.block(slice(token, token + 1))[member, 0]
        position = tuple(map(int, np.unravel_index(token, self.token_shape)))
        place = f"member {member}, token {position if len(position) > 1 else token}"
        return InputError(f"{place}: {describe_fault(row, self.labels)}")


def describe_fault(row: Floats, labels: Sequence[Hashable]) -> str:
    """Why `row` is not a distribution."""
    for label, value in zip(labels, row, strict=True):
        if not 0 <= value < math.inf:
            cause = "negative" if value < 0 else "NaN" if math.isnan(value) else "infinite"
            return f"the probability of label {label!r} is {cause} ({value:g})"
    return f"the probabilities sum to {row.sum():.9g}, not 1"


def _as_numbers(member: Any, number: int) -> Floats:
    if np.ma.is_masked(member):
        raise InputError(f"member {number} has masked values: fill them, or leave those tokens out")
    try:
        array = np.asarray(list(member.values()) if isinstance(member, dict) else member)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"member {number} is not a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"member {number} holds {array.dtype} values, not probabilities")
    if array.ndim == 0 or array.shape[-1] == 0:
        raise InputError(f"P must have shape (members, ..., labels), but member {number} has no labels")
    return np.moveaxis(array, 0, -1) if isinstance(member, dict) else array


def _own_labels(members: list[Any]) -> list[list[Hashable]] | None:
    """The names that data frames, series and dictionaries carry."""
    names = [
        getattr(member, "columns", member.keys() if hasattr(member, "keys") else None) for member in members
    ]
    named = [list(own) for own in names if own is not None]
    if 0 < len(named) < len(members):
        raise InputError("some members name their labels and some do not: pass labels=, one list a member")
    return named or None


def _align(
    arrays: list[Floats], labels: Sequence[Sequence[Hashable]] | None
) -> tuple[list[Hashable], list[list[int] | None]]:
    """All labels by first appearance, and each member's columns among them (None if all, in order)."""
    if labels is None:
        labels = [range(arrays[0].shape[-1])] * len(arrays)
    if len(labels) != len(arrays) or not all(np.iterable(own) and not isinstance(own, str) for own in labels):
        raise InputError(f"labels must hold one list of names for each of the {len(arrays)} members")
    union: dict[Hashable, int] = {}
    columns = []
    for number, (array, names) in enumerate(zip(arrays, labels, strict=True)):
        own = [name.item() if isinstance(name, np.generic) else name for name in names]
        if not len(own) == len(set(own)) == array.shape[-1]:
            raise InputError(
                f"member {number} has {array.shape[-1]} probabilities a token for the labels {own}: "
                "name each member's columns once with labels=, one list a member"
            )
        columns.append([union.setdefault(name, len(union)) for name in own])
    return list(union), [None if own == list(range(len(union))) else own for own in columns]


def _flat_view(array: Floats) -> Floats:
    """`array` as (tokens, labels) where that needs no copy, else as it is."""
    return array.reshape(-1, array.shape[-1]) if array.ndim == 1 or array.flags.c_contiguous else array
