"""Ranges and wildcards, which name many columns at once."""

import re
from contextlib import suppress


def is_pattern(text: str) -> bool:
    return any(mark in text for mark in ":*?")


def matching(pattern: str, names: list[str]) -> list[int]:
    """The places of the names that `first:last`, or a text with * and ?, stands for. All are folded."""
    for colon in re.finditer(":", pattern):
        if places := _range(pattern[: colon.start()].strip(), pattern[colon.end() :].strip(), names):
            return places
    wildcards = re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."))
    return [place for place, name in enumerate(names) if wildcards.fullmatch(name)]


def _range(first: str, last: str, names: list[str]) -> list[int]:
    """An end that is left out is the table's. Numbers, such as wavelengths, need not be names themselves."""
    ends = first or names[0], last or names[-1]
    if all(names.count(end) == 1 for end in ends):
        start, stop = sorted(map(names.index, ends))
        return list(range(start, stop + 1))
    low, high = sorted([_number(first or "-inf"), _number(last or "inf")])
    return [place for place, name in enumerate(names) if low <= _number(name) <= high]


def _number(text: str) -> float:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return float("nan")
