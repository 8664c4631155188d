"""Turns delimited lines into rows. The shape of the rows tells comments and stray quotes from data."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from kentropy.runtime.errors import InputError
from kentropy.tables.headers import Row, is_value
from kentropy.tables.layout import COMMENT
from kentropy.tables.names import fold
from kentropy.tables.numbers import NO_NUMBER
from kentropy.tables.options import Options

_LONGEST_CELL = 2**31 - 1


@dataclass(frozen=True)
class Dialect:
    """How lines become rows, and what a row looks like: its width, and the places of its values."""

    separator: str
    spaced: bool
    options: Options
    width: int = 0
    values: frozenset[int] = frozenset()

    @classmethod
    def of(cls, lines: list[str], separator: str, spaced: bool, options: Options) -> Self:
        csv.field_size_limit(_LONGEST_CELL)
        rows = list(map(cls(separator, spaced, options)._cells, lines[len(lines) // 3 :]))
        width = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=[0])[0]
        columns = zip(*[row[:20] for row in rows if len(row) == width][:12], strict=True)
        held = [[cell for cell in map(fold, cells) if cell not in NO_NUMBER] for cells in columns]
        values = (place for place, cells in enumerate(held) if 2 * sum(map(is_value, cells)) > len(cells))
        return cls(separator, spaced, options, width, frozenset(values))

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        if self.separator == " ":
            lines = (line.strip() + "\n" for line in lines)
        quoting: Any = csv.QUOTE_NONE if self.options.quotes is False else csv.QUOTE_MINIMAL
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.spaced, quoting=quoting, strict=strict
        )

    def _cells(self, line: str) -> list[str]:
        return next(self._reader(iter([line]), strict=False))

    def _fits(self, cells: list[str], places: frozenset[int]) -> bool:
        texts = (fold(cells[place]) for place in places)
        return len(cells) == self.width and all(text in NO_NUMBER or is_value(text) for text in texts)

    def _is_comment(self, line: str) -> bool:
        """A line that starts with # is one, unless it has the shape of a row or opens a quoted cell."""
        if self.options.comments is not None:
            return self.options.comments
        if 0 not in self.values:
            return len(self._cells(line)) != self.width and line.count('"') % 2 == 0
        if line[1:2].isdigit() and self._fits(self._cells(line[1:]), self.values):
            raise InputError(
                f"{line.strip()[:40]!r} could be a row, or a row that was commented out. "
                "Add --no-comments to keep such lines, or --comments to skip them"
            )
        return not self._fits(self._cells(line), frozenset({0}))

    def _commented_header(self, head: list[str]) -> tuple[int, str]:
        """The number of the last opening # line that is as wide as the table, and that line; or 0."""
        found = 0, ""
        for number, line in enumerate(head, 1):
            if line.strip() and not line.startswith("#"):
                break
            if (self.separator == " " or 0 in self.values) and not line.startswith("# of "):
                line = line.removeprefix("# ")
            if len(self._cells(line)) == self.width > 1:
                found = number, line
        return found

    def rows(self, lines: Iterator[str], head: list[str], first_line: int = 1) -> Iterator[Row]:
        """`head` is the start of the file, and `lines` are those from `first_line` on."""
        header_number, header = self._commented_header(head)
        below = [self._cells(line) for line in head[header_number:] if line.strip() and line[0] != "#"][:1]
        # Above a row without values, which may be the header, the line is left as it is.
        header_number *= any(is_value(fold(cell)) for cells in below for cell in cells)
        taken: list[str] = []
        number = 0

        def uncommented() -> Iterator[str]:
            nonlocal number
            for number, line in enumerate(lines, first_line):
                if number == header_number and self._is_comment(head[number - 1]):
                    line = header
                elif not taken and line.startswith("#") and self._is_comment(line):
                    yield "\n"
                    continue
                taken.append(line)
                yield line

        try:
            for row in self._reader(uncommented(), strict=True):
                if len(taken) > 1 and self.options.quotes is None:
                    self._refuse_swallowed(taken, number)
                yield row if taken else COMMENT
                taken.clear()
        except csv.Error as error:
            raise InputError(
                f"line {number - len(taken) + 1} has a quote that does not close at the end of its cell "
                f"({error}). Put the whole cell in quotes and double the ones inside it, or add --no-quotes"
            ) from None

    def _refuse_swallowed(self, lines: list[str], last: int) -> None:
        """Lines within quotes that would each be a row. Prose has commas, so there values must fit too."""
        rows = [line.split(self.separator) for line in lines if line.strip()]
        telling = self.values or (self.separator != "," and self.width > 1)
        if telling and all(self._fits(cells, self.values) for cells in rows):
            raise InputError(
                f"the quote in line {last - len(lines) + 1} closes only in line {last}, yet each line looks "
                "like a row. Add --no-quotes if quotes are plain text, or --quotes if that is one cell"
            )
