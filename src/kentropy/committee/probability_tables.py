"""Tables of a committee's predictions: a row for each member and item, and a column for each label."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from kentropy.committee.disagreement import CRITERIA
from kentropy.committee.members import describe_fault
from kentropy.committee.ranking import Scored
from kentropy.kernels.sequences import abridged
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import cell_text
from kentropy.tables.names import fold
from kentropy.tables.parse import Column
from kentropy.tables.read import read_table
from kentropy.tables.table import Options, Table

# Each column that is not a label, under the names that it may have.
_ROLES = {
    "member": ("member", "model"),
    "document": ("document", "doc"),
    "sentence": ("sentence",),
    "position": ("position", "token_id", "token id"),
    "token": ("token",),
    "word": ("word", "text"),
}
# These name an item where there are no documents. pandas writes its index under an empty heading.
_ITEM_HEADINGS = ("", "item", "id", "item_id", "index", "row")
_TOKEN_KEYS = ["item", "document", "sentence", "position", "token", "word"]
# Tables are often rounded to three decimals. Within this of 1, a row is rescaled.
_SUM_TOLERANCE = 0.01


def score_tables(paths: Sequence[Path], criterion: str, options: Options | None, unit: str | None) -> Scored:
    key_parts, value_parts = zip(*(_read(path, options) for path in paths), strict=True)
    _check_labels(paths, [list(part) for part in value_parts])
    keys, values = pd.concat(key_parts, ignore_index=True), pd.concat(value_parts, ignore_index=True)
    for role in keys.columns[keys.isna().any()]:
        raise InputError(f"{keys.file[keys[role].isna()].iloc[0]} has no {role} column, but other files do")
    identity = [name for name in _TOKEN_KEYS if name in keys]
    # Rows that look alike, such as repeats of a word, are matched between members in order.
    keys["repeat"] = keys.groupby(["member", *identity], sort=False).cumcount()
    tokens = keys.groupby([*identity, "repeat"], sort=False).ngroup().to_numpy()
    members, member_names = pd.factorize(keys.member)
    if len(member_names) < 2:
        raise InputError(f"{paths[0]} has one member: add a member column, or give one file for each member")
    for row in np.flatnonzero(np.bincount(tokens)[tokens] < len(member_names))[:1]:
        absent = np.setdiff1d(members, members[tokens == tokens[row]])[0]
        what = "token" if "document" in keys else "item"
        raise InputError(f"{_place(keys, row)}: member {member_names[absent]!r} has no row for this {what}")

    P = np.empty((len(member_names), tokens.max() + 1, values.shape[1]))
    P[members, tokens] = _distributions(keys, values)
    firsts = keys.iloc[np.unique(tokens, return_index=True)[1]].assign(score=CRITERIA[criterion](P))
    return _by_unit(firsts, unit)


def _check_labels(paths: Sequence[Path], labels: list[list[str]]) -> None:
    """A label that a file lacks has probability 0 there, so another spelling would pass for disagreement."""
    for (path, own), (other_path, others) in combinations(zip(paths, map(set, labels), strict=True), 2):
        respelt = set(map(fold, own - others)) & set(map(fold, others - own))
        if respelt or own.isdisjoint(others):
            raise InputError(
                f"{path} has the labels {abridged(sorted(own - others))}, but {other_path} has "
                f"{abridged(sorted(others - own))}: give each label the same heading in every file"
            )


def _by_unit(tokens: pd.DataFrame, unit: str | None) -> Scored:
    """`tokens` has a row for each, with its keys and score."""
    keys = {
        "document": ["document"],
        "sentence": [name for name in ("document", "sentence") if name in tokens],
    }
    several = (
        name for name in keys if name in tokens and tokens.duplicated(keys[name]).sum() < len(tokens) - 1
    )
    unit = unit or next(several, "item")
    words = [name for name in ("word", "token") if name in tokens and not tokens[name].str.isdigit().all()]
    if unit == "item":
        places = {name: tokens[name].tolist() for name in _TOKEN_KEYS if name in tokens}
        counts = tokens.groupby("document").cumcount() if "document" in tokens else range(len(tokens))
        places.setdefault("item", list(counts))
        texts = tokens[words[0]].tolist() if words else None
        return Scored(unit, places, [1] * len(tokens), tokens.score.to_numpy(), texts)
    if unit not in tokens:
        raise InputError(f"{tokens.file.iloc[0]} has no column called {unit}, which --unit {unit} needs")
    blocks = tokens.groupby(keys[unit], sort=False)
    texts = blocks[words[0]].agg(" ".join).tolist() if words else None
    places = blocks.size().index.to_frame().to_dict("list")
    return Scored(unit, places, blocks.size().tolist(), blocks.score.mean().to_numpy(), texts)


def _read_with_labels(path: Path, options: Options | None) -> Table:
    """A first row of 0, 1, 2 is the names that pandas gives to columns, though 0, 1 also sums to 1."""
    options = options or Options()
    top = read_table(path, replace(options, header=False)).rows(np.array([0]))[0]
    numbers = [cell_text(cell).strip() for cell in top]
    numbers = numbers[1:] if numbers[0] in _ITEM_HEADINGS else numbers
    if all(cell.removeprefix("-").isdecimal() for cell in numbers) and all(np.diff([*map(int, numbers)]) > 0):
        options = replace(options, header=True)
    return read_table(path, options)


def _read(path: Path, options: Options | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What each row is about, and its probability for each label."""
    table = _read_with_labels(path, options)
    ignored = table.find_all(table.options.ignore)
    keys: dict[str, list[str]] = {}
    values: dict[str, Floats | None] = {}
    has_documents = "document" in (_role(name) for name in table.names if name not in ignored)
    headings = [heading.strip() for heading in table.header] if any(table.header) else table.names
    for name, heading in zip(table.names, headings, strict=True):
        if name in ignored or (not heading and (has_documents or _has_item(headings))):
            continue
        role = "item" if not has_documents and fold(heading) in _ITEM_HEADINGS else _role(heading)
        if role in keys or heading in values:
            raise InputError(
                f"{path} has more than one column for {role or heading!r}; drop one with --ignore"
            )
        if role:
            keys[role] = [unicodedata.normalize("NFC", text.strip()) for text in table.texts(name)]
            continue
        try:
            values[heading] = Column(table, name).numbers(required=True)
        except InputError as error:
            raise InputError(
                f"{path}: every column but {', '.join(_ROLES)} is a label, and {error}"
            ) from None
    if not values:
        raise InputError(f"{path} has no columns of probabilities")
    frame = pd.DataFrame({"file": str(path), "row": np.arange(len(table)), "member": str(path)} | keys)
    for role in frame.columns.intersection(["document", "member"]):
        for row in np.flatnonzero(frame[role] == "")[:1]:
            raise InputError(f"{path}, row {row}: the {role} is blank")
    return frame, pd.DataFrame(values)


def _has_item(headings: list[str]) -> bool:
    return any(fold(heading) in _ITEM_HEADINGS for heading in headings if heading)


def _role(heading: str) -> str | None:
    spellings = {fold(heading), fold(heading).removesuffix("_id").removesuffix(" id")}
    return next((role for role, names in _ROLES.items() if spellings & set(names)), None)


def _distributions(keys: pd.DataFrame, values: pd.DataFrame) -> Floats:
    """A label blank in all of a member's rows is one that it never saw. Any other blank is a fault."""
    known = values.notna().groupby([keys.file, keys.member]).transform("any").to_numpy()
    rows = np.where(known, values.to_numpy(), 0)
    totals = rows.sum(axis=1)
    for row in np.flatnonzero((rows < 0).any(axis=1) | ~(np.abs(totals - 1) <= _SUM_TOLERANCE + 1e-12))[:1]:
        raise InputError(f"{_place(keys, row)}: {describe_fault(rows[row], list(values))}")
    return rows / totals[:, None]


def _place(keys: pd.DataFrame, row: int) -> str:
    own = keys.iloc[row]
    named = ", ".join(f"{name} {own[name]!r}" for name in ["member", *_TOKEN_KEYS] if name in keys)
    return f"{own.file}, row {own.row} ({named})"
