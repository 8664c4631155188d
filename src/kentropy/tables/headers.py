"""Tells titles and header rows from data, by how they differ from the rows below. Cells are folded text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import cell_text
from kentropy.tables.names import fold
from kentropy.tables.numbers import NO_NUMBER, evident_mark, parse_numbers, possible_marks

Row = Sequence[Any]

_DATE_LIKE = re.compile(r"\d+[-/.:]\d+.*")
_SAYS_UNITS = re.compile(r"units?:?|[(\[].*[)\]]")
_UNIT = re.compile(
    r".*[/%°^$€£].*|[kcmnμ]?(m|g|l|s|w|wh|v|a|j|n|hz|mol|pa)-?\d?|h|min|hpa|ha|ppm|deg.*|years?|days?"
)
# More numbers than this seldom come in order by chance.
_LONG_RUN = 8
# A row of numbers is compared with this many rows below it, in up to this many columns.
_COMPARED_ROWS, _COMPARED_COLUMNS = 24, 32


def filled(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if cell_text(cell).strip()}


def first_cell(row: Row) -> str:
    return cell_text(row[min(filled(row), default=0)]).strip()[:40]


def is_value(text: str) -> bool:
    """A number or a date, and not a unit such as 1/cm."""
    return bool((possible_marks(text) and not text.startswith("1/")) or _DATE_LIKE.fullmatch(text))


def _below(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place] not in NO_NUMBER]


def _names_values(row: list[str], body: list[list[str]]) -> bool:
    """Whether a word in the row stands above a column of numbers or dates."""
    for place, cell in enumerate(row):
        if cell not in NO_NUMBER and not is_value(cell):
            below = _below(body[:12], place)
            if 2 * sum(map(is_value, below)) > len(below):
                return True
    return False


def count_titles(rows: list[list[str]]) -> int:
    """The table starts at the first row that spans the columns in use, unless data stand above it."""
    body = rows[len(rows) // 2 :]
    counts = Counter(place for row in body for place in filled(row))
    used = {place for place, count in counts.items() if 2 * count > len(body)}
    for start, row in enumerate(rows):
        lacking, below = used - filled(row), rows[start + 1 :]
        if (
            len(row) > 1
            and lacks_corner(row, below)
            and any(map(is_value, below[0]))
            and not _is_regular(below[0])
        ):
            return start
        # The corner above a column of row labels is often blank.
        if not lacking or (lacking == {min(used)} and len(used) > 1):
            thin = all(2 * len(filled(title)) <= len(used) for title in rows[:start])
            named = thin or (start > 0 and _names_values(row, rows[start + 1 :]))
            return start if named else 0
        if filled(row) and possible_marks(first_cell(row)):
            break
    return 0


def is_remark(rows: list[list[str]]) -> bool:
    """A comment, or the title of a single column: as wide as the table, but with the header still to come."""
    if len(rows) < 3 or any(map(str.isdigit, "".join(rows[1]))):
        return False
    lone = len(rows[0]) == len(rows[1]) == 1
    return (lone or rows[0][0].startswith("#")) and _names_values(rows[1], rows[2:])


def is_lone_label(row: Row) -> bool:
    """Whether a row holds just words in its first cell, as a title or a note does."""
    return filled(row) == {0} and not is_value(fold(first_cell(row)))


def lacks_corner(row: list[str], body: list[list[str]]) -> bool:
    """Whether the row is a header with no cell above the row names, as R writes it."""
    body = [cells for cells in body if not is_lone_label(cells)]
    names = [cells[0] for cells in body]
    return (
        {len(cells) for cells in body} == {len(row) + 1}
        and any(cells[-1] for cells in body)
        and len(set(names)) == len(names) > 1
        and is_header(["", *row], body)
    )


def is_header(row: list[str], body: list[list[str]]) -> bool:
    if _names_values(row, body):
        return True
    words = [(cell, _below(body, place)) for place, cell in enumerate(row) if cell and not is_value(cell)]
    repeated = sum(cell in below for cell, below in words)
    if not any(map(is_value, row)):
        return bool(words) and 2 * repeated <= len(words) and not set(row) <= NO_NUMBER
    if _is_axis(row) and not (body and _is_axis(body[len(body) // 2])):
        return True
    if not repeated and any(len(below) > 4 * len(set(below)) > 0 for _, below in words):
        return True
    return _is_far_axis(row, body, "--header or --no-header")


def count_subheaders(rows: list[list[str]], set_off: int = 0) -> int:
    """How many of the rows below a header hold units, a further axis, or a title.

    A title looks like a row with blank cells, so it must be among the first `set_off`, above an empty row.
    """
    count, has_titles = 0, set_off < len(rows) and len(rows[set_off]) > 2
    while count + 2 < len(rows):
        row, body = rows[count], rows[count + 1 :]
        choice = f"--header-rows {count + 2} or --header-rows {count + 1}"
        is_title = has_titles and count < set_off and all(map(is_lone_label, rows[count:set_off]))
        if not (is_title or holds_units(row, body) or (_is_regular(row) and _is_far_axis(row, body, choice))):
            break
        count += 1
    return count


def holds_units(row: list[str], body: list[list[str]]) -> bool:
    """Words above columns of numbers, and no number. Other words than units are slips in a row of data."""
    if any(map(is_value, row)):
        return False
    if not "".join(row).strip("-"):
        return True
    cells = [(cell, _below(body, place)) for place, cell in enumerate(row) if cell not in NO_NUMBER]
    units = [cell for cell, below in cells if 2 * sum(map(is_value, below[:12])) > len(below[:12])]
    if not units or any(cell[0] in "<>" or cell.lstrip("+-").startswith("inf") for cell in units):
        return False
    if any(map(_SAYS_UNITS.fullmatch, row)):
        return True
    evident = not row[0] or 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in units) >= len(units)
    return evident and not any(cell in below for cell, below in cells)


def _numbers(cells: list[str]) -> Floats:
    return parse_numbers(cells, evident_mark(cells) or ".")


def _is_axis(row: list[str]) -> bool:
    """Whether the row's numbers are like 0, 1, 2 or 2019, 2020, or a long run such as wavelengths."""
    values = [cell for cell in row if is_value(cell)]
    if len(values) > _LONG_RUN:
        slopes = np.diff(_numbers(values))
        return bool((slopes > 0).all() or (slopes < 0).all())
    if not all(cell.isdecimal() for cell in values):
        return False
    steps = {int(later) - int(earlier) for earlier, later in pairwise(values)}
    return len(steps) == 1 and min(steps) > 0 and (len(values) > 3 or (steps == {1} and values[0] != "1"))


def _is_regular(row: list[str]) -> bool:
    """An axis, or a few numbers in equal steps."""
    steps = np.diff(_numbers([cell for cell in row if is_value(cell)]))
    return _is_axis(row) or bool(len(steps) > 1 and steps[0] and np.allclose(steps, steps[0], atol=0))


def _is_far_axis(row: list[str], body: list[list[str]], choice: str) -> bool:
    """Numbers far from all those below are an axis if they run in order. Otherwise the user must say."""
    places = [place for place, cell in enumerate(row) if possible_marks(cell)]
    places = places[:: len(places) // _COMPARED_COLUMNS + 1]
    # A further axis may follow at once.
    rest = body[2 : 2 + _COMPARED_ROWS] if len(body) > 6 else body
    far = []
    for place in places:
        own, *below = _numbers([row[place], *_below(rest, place)])
        below = [value for value in below if value == value]
        if len(set(below)) > 2:
            reach = 10 * (max(below) - min(below))
            far.append(not min(below) - reach <= own <= max(below) + reach)
    if len(far) < 3 or np.mean(far) < 0.9:
        return False
    if _is_regular(row):
        return True
    raise InputError(
        f"the row starting {first_cell(row)!r} holds numbers far from those below it, so it may be a header. "
        f"Say which it is: {choice}"
    )
