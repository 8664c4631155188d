"""What a user may say about a file, under the names that the command has for it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

from kentropy.runtime.errors import InputError

NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Options:
    """None leaves a thing to be worked out. docs/tables.md describes each."""

    separator: str | None = None
    quotes: bool | None = None
    comments: bool | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    header: bool | None = None
    header_rows: int | None = None
    transpose: bool = False
    decimal: str | None = None
    dates: str | None = None
    missing: tuple[str, ...] = ()
    keep_extremes: bool = False
    ignore: tuple[str, ...] = ()
    standardise: bool | None = None
    # Each entry is "LATITUDE,LONGITUDE". With no entries, no columns are a position.
    position: tuple[str, ...] | None = None
    # From columns, ranges or wildcards to a period, and to a weight.
    circular: Mapping[str, float] = field(default_factory=dict)
    column_weights: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for what, numbers in ("period", self.circular), ("weight", self.column_weights):
            for name, number in numbers.items():
                if not (isinstance(number, Real) and 0 < float(number) < math.inf):
                    raise InputError(f"the {what} of {name!r} must be a positive number, not {number!r}")
        for name, choices in ("decimal", (".", ",")), ("dates", ("day-first", "month-first")):
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} must be {choices[0]!r} or {choices[1]!r}, not {value!r}")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"separator must be one character, 'tab' or 'space', not {self.separator!r}")
        if self.header_rows is not None and (self.header_rows < 1 or self.header is False):
            raise InputError("--header-rows must be 1 or more; for a file without a header, give --no-header")

    @property
    def shapes_columns(self) -> bool:
        """Whether anything is said that only a table's measured columns can obey."""
        return bool(self.position or self.circular or self.column_weights)
