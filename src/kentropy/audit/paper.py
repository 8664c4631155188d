"""numbers.tex and the tables of the config's `paper` section, worked out again from the CSV files."""

import math
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from kentropy.audit.cells import NUMBER, grouped
from kentropy.audit.claims import addressed, same_value
from kentropy.audit.evidence import interval
from kentropy.audit.folder import Folder, Row
from kentropy.audit.latex import latex_parts, plain_text
from kentropy.audit.ledger import Ledger
from kentropy.figures.names import readable_name
from kentropy.runtime.errors import InputError

_NUMBERS, _TABLES = "provenance/typeset_numbers.json", "provenance/typeset_tables.json"
_MACRO = re.compile(r"^\\newcommand\{\\([A-Za-z]+)\}\{(.*?)\} % ", re.M)
_SUMMARIES: dict[str, Any] = {"mean": statistics.fmean, "median": statistics.median, "sum": math.fsum}
_SUMMARIES |= {"min": min, "max": max}
# What a cell should show: a text, or a number and perhaps the reach of its interval.
Expected = str | tuple[float, float]


def check_paper(folder: Folder, ledger: Ledger) -> None:
    if folder.has(_NUMBERS):
        with ledger.reading("numbers.tex"):
            macros = dict(_MACRO.findall(folder.text("numbers.tex")))
            for name, number in folder.record(_NUMBERS)["parameters"]["numbers"].items():
                problems = list(_number_problems(macros[name], number, folder))
                ledger.record("quoted numbers", "numbers.tex", name, problems)
    if folder.has(_TABLES):
        with ledger.reading(_TABLES):
            parameters = folder.record(_TABLES)["parameters"]
            for name, spec in parameters["tables"].items():
                with ledger.reading(file := f"paper/{name}.tex"):
                    problems = list(_table_problems(folder.text(file), spec, parameters["names"], folder))
                    ledger.record("the paper's tables", file, "", problems)
    for file in folder.current("paper", ".pdf"):
        ledger.skip("", "what it shows; only its hash and those of its inputs are checked", file)


def _number_problems(body: str, number: Mapping[str, Any], folder: Folder) -> Iterator[str]:
    summary, shown = number.get("summary"), [body]
    if "given" in number:
        given = number["given"] if isinstance(number["given"], list) else [number["given"]]
        rows, column = [{"value": str(value)} for value in given], "value"
    else:
        found, column = addressed(folder, number["value"])
        rows = list(found.values())
    cells = [row[column] for row in rows]
    expected: Sequence[Expected]
    if summary == "interval":
        expected = [_mean_and_reach(rows, column, number["over"])]
    elif summary:
        expected = [(len(cells) if summary == "count" else _SUMMARIES[summary](map(_value, cells)), math.nan)]
    elif "given" in number and len(cells) > 1:
        shown, expected = re.split(", | and ", body), cells
    else:
        expected = list(dict.fromkeys(cells))
        shown *= len(expected)
    for latex, value in zip(shown, expected, strict=True):
        text = plain_text(latex.removesuffix(r"\%") if number.get("percent") else latex)
        if isinstance(value, str) and latex.startswith(r"\ensuremath") and value != text:
            value = _value(value), math.nan
        if not _shows(text, value, number):
            yield f"is {text}, but its source gives {value}"


def _table_problems(
    latex: str, spec: Mapping[str, Any], names: Mapping[str, str], folder: Folder
) -> Iterator[str]:
    rows = folder.table(spec["from"]).rows
    for column, wanted in spec["where"].items():
        rows = [row for row in rows if _position(row[column], wanted) is not None]
    down, across = spec["rows"], [spec["columns"]] if "columns" in spec else []
    keys, groups = (_in_order(rows, columns, spec["where"]) for columns in (down, across))
    cells, shown = grouped(rows, *down, *across), iter(_columns(latex, len(keys)))
    for at in range(len(down)):
        for text, key in zip(next(shown)[1], keys, strict=True):
            if not _is_label(text, key[at], names):
                yield f"a row is labelled {text}, not {key[at]}"
    for value in spec["values"]:
        rivals: dict[Any, list[tuple[float, bool]]] = {}
        for group in groups:
            heading, texts = next(shown)
            if group and not _is_label(heading, group[0], names):
                yield f"a column is headed {heading}, not {group[0]}"
            for text, key in zip(texts, keys, strict=True):
                expected = _cell(cells.get(key + group, []), value, spec["over"], names)
                if not _shows(text if isinstance(expected, str) else text.strip("*"), expected, value):
                    yield f"{value['column']} at {', '.join(key + group)} is {text}, not {expected}"
                elif not isinstance(expected, str):
                    printed = float(text.strip("*").partition(" ")[0])
                    rivals.setdefault((key + group)[:-1], []).append((printed, text.startswith("*")))
        for key, entries in rivals.items():
            best = {"lowest": min(entries)[0], "highest": max(entries)[0]}.get(value.get("best"))
            if any(is_bold != (printed == best) for printed, is_bold in entries):
                yield f"the wrong {value['column']} is in bold at {', '.join(key) or 'the top level'}"


def _columns(latex: str, length: int) -> list[tuple[str, list[str]]]:
    """Each heading with its cells, leaving out the labels that a later part begins with."""
    columns: list[tuple[str, list[str]]] = []
    for part in latex_parts(latex):
        heading, *body = (cells for cells in part.values() if not cells[0].startswith(r"\multicolumn"))
        if len(body) != length:
            raise InputError(f"it has {len(body)} rows, not {length}")
        own = [(name, cells) for name, *cells in zip(heading, *body, strict=True)]
        repeated = next((at for at, column in enumerate(own) if columns[at : at + 1] != [column]), len(own))
        columns += own[repeated:]
    return columns


def _position(cell: str, wanted: Any) -> int | None:
    listed = wanted if isinstance(wanted, list) else [wanted]
    return next(
        (at for at, each in enumerate(listed) if same_value(cell, "" if each is None else str(each))), None
    )


def _in_order(rows: Sequence[Row], columns: Sequence[str], where: Mapping[str, Any]) -> list[tuple[str, ...]]:
    seen = {column: list(dict.fromkeys(row[column] for row in rows)) for column in columns}

    def places(key: tuple[str, ...]) -> list[int]:
        return [_position(cell, where.get(c, seen[c])) or 0 for c, cell in zip(columns, key, strict=True)]

    return sorted({tuple(row[column] for column in columns) for row in rows}, key=places)


def _is_label(text: str, cell: str, names: Mapping[str, str]) -> bool:
    is_number = re.fullmatch(NUMBER, cell) and text in (cell, f"{float(cell):.6g}")
    return bool(is_number) or text == (readable_name(" ".join(cell.split()), names) or "–")


def _cell(
    rows: list[Row], value: Mapping[str, Any], over: Sequence[str], names: Mapping[str, str]
) -> Expected:
    cells = [row[value["column"]] for row in rows]
    if not cells or "" in cells:
        return "–"
    if not re.fullmatch(f"{NUMBER}|True|False", cells[0]):
        return readable_name(" ".join(cells[0].split()), names)
    mean, reach = _mean_and_reach(rows, value["column"], over)
    if "low" in value:
        reach = max(mean - _value(rows[0][value["low"]]), _value(rows[0][value["high"]]) - mean)
    return mean, reach


def _mean_and_reach(rows: list[Row], column: str, over: Sequence[str]) -> tuple[float, float]:
    varying = [name for name in over if len({row.get(name) for row in rows}) > 1]
    repeats = grouped(rows, *varying[:1]).values()
    mean, low, _ = interval([statistics.fmean(_value(row[column]) for row in each) for each in repeats])
    return mean, mean - low


def _value(cell: str) -> float:
    return float({"True": "1", "False": "0", "": "nan"}.get(cell, cell))


def _shows(text: str, expected: Expected, how: Mapping[str, Any]) -> bool:
    """A printed number has to be right to its last digit that is not padding."""
    if isinstance(expected, str):
        return text == " ".join(expected.split())
    for printed, exact in zip(text.split(" ± "), expected, strict=False):
        exact *= 100 if how.get("percent") else 1
        if not re.fullmatch(NUMBER, printed):
            return False
        if float(printed) != exact:
            place = int(Decimal(printed).as_tuple().exponent)
            if place == 0 and "decimals" not in how:
                place = max(0, Decimal(text.partition(" ")[0]).adjusted() + 1 - how.get("digits", 3))
            if not abs(float(printed) - exact) <= 0.500001 * 10.0**place:
                return False
    return True
