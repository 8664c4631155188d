"""Pairs the rows of two runs by the cell that each is about, wherever they lie in their files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kentropy.audit.cells import NUMBER
from kentropy.audit.samples import without_folders

Rows = Sequence[Mapping[str, Any]]

# In any table, these columns say what a row is about. They never hold a result.
AXES = (
    *("family", "axes", "dataset", "draw", "method", "scale_unit", "grid_scale", "n", "seed"),
    *("measure", "setting", "claim", "quantity", "case", "job", "strategy", "table", "source"),
)
_NAMED_VALUES = 4


@dataclass(frozen=True)
class Matching:
    """Positions of rows. Several rows about one cell are paired in their order."""

    keys: list[str]
    pairs: list[tuple[int, int]]
    only_ours: list[int]
    only_theirs: list[int]
    # Of each cell that has more rows in one run: its first row in ours, and the two counts.
    uneven: list[tuple[int, int, int]]
    # The axes that have a value in one run only.
    changed: set[str]


def match(ours: Rows, theirs: Rows, keys: list[str]) -> Matching:
    mine, other = _positions(ours, keys), _positions(theirs, keys)
    shared = [(mine[cell], other[cell]) for cell in mine if cell in other]
    return Matching(
        keys,
        pairs=sorted(pair for here, there in shared for pair in zip(here, there, strict=False)),
        only_ours=[at for cell in mine if cell not in other for at in mine[cell]],
        only_theirs=[at for cell in other if cell not in mine for at in other[cell]],
        uneven=[(here[0], len(here), len(there)) for here, there in shared if len(here) != len(there)],
        changed=_changed_axes(set(mine), set(other), keys),
    )


def _positions(rows: Rows, keys: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    positions = defaultdict(list)
    for at, row in enumerate(rows):
        positions[tuple(_normal(row[key]) for key in keys)].append(at)
    return dict(positions)


def _normal(value: Any) -> str:
    """A method of the user's is the same one wherever its file was kept."""
    text = str(value)
    if re.fullmatch(NUMBER, text):
        return f"{float(text):.12g}"
    return without_folders(text) if ".py:" in text else text


def _changed_axes(mine: set[tuple[str, ...]], other: set[tuple[str, ...]], keys: list[str]) -> set[str]:
    changed = {
        key for at, key in enumerate(keys) if {cell[at] for cell in mine} != {cell[at] for cell in other}
    }
    # One data set may gain a value that another had already.
    return changed or ({"combinations"} if mine != other else set())


def swept_columns(ours: Rows, theirs: Rows, our_settings: Any, their_settings: Any) -> list[str]:
    """The columns that hold the values of a list which the two runs gave a study differently."""
    if not ours or not theirs:
        return []
    lists = [({*map(_normal, a)}, {*map(_normal, b)}) for a, b in _lists(our_settings, their_settings)]
    return [
        column
        for column in ours[0]
        if column in theirs[0]
        and (here := {_normal(row[column]) for row in ours})
        != (there := {_normal(row[column]) for row in theirs})
        and any(a != b and here <= a and there <= b for a, b in lists)
    ]


def _lists(ours: Any, theirs: Any) -> Iterator[tuple[list[Any], list[Any]]]:
    if isinstance(ours, list) and isinstance(theirs, list):
        yield ours, theirs
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours.keys() & theirs.keys():
            yield from _lists(ours[key], theirs[key])


def described(lone: Rows, others: Rows, keys: Sequence[str]) -> str:
    """What sets these rows apart from the other run's, as in `n = 12`."""
    parts = []
    for key in keys:
        known = {_normal(row[key]) for row in others}
        if new := [*dict.fromkeys(str(row[key]) for row in lone if _normal(row[key]) not in known)]:
            more = f" and {len(new) - _NAMED_VALUES:,} more" * (len(new) > _NAMED_VALUES)
            parts.append(f"{key} = {', '.join(new[:_NAMED_VALUES])}{more}")
    return "; ".join(parts) or "the first having " + ", ".join(f"{key} = {lone[0][key]}" for key in keys)
