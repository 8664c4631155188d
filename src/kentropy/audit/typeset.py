"""The Markdown and LaTeX tables, read back and compared with their CSV."""

import re

from kentropy.audit.cells import NUMBER
from kentropy.audit.folder import Folder, Table, table_name
from kentropy.audit.latex import Lines, latex_parts
from kentropy.audit.ledger import Ledger
from kentropy.runtime.errors import InputError


def check_typeset(folder: Folder, ledger: Ledger, prefix: str = "") -> None:
    """`prefix` goes before the file names in findings."""
    for suffix, read in ((".md", _markdown), (".tex", latex_parts)):
        for file in folder.current("tables", suffix):
            with ledger.reading(prefix + file):
                parts, table = read(folder.text(file)), folder.table(table_name(file))
                before = len(ledger.failures)
                _compare(prefix + file, parts, table, ledger)
                ledger.agreed["Markdown and LaTeX tables"] += len(ledger.failures) == before


def _markdown(text: str) -> list[Lines]:
    lines = list(enumerate(text.removesuffix("\n").split("\n"), start=1))
    if not re.fullmatch(r"[-:| ]+", lines.pop(1)[1]):
        raise InputError("its second line is not a rule")
    return [{at: [re.sub(r"\\(.)", r"\1", cell) for cell in line[2:-2].split(" | ")] for at, line in lines}]


def _compare(file: str, parts: list[Lines], table: Table, ledger: Ledger) -> None:
    """A wide table comes in several parts, each with some of the columns."""
    by_words = {_words(column): column for column in table.columns}
    missing = set(table.columns)
    for part in parts if table.columns else []:
        (first, headings), *body = part.items()
        if unknown := [heading for heading in headings if _words(heading) not in by_words]:
            ledger.fail(file, f"line {first}", f"has a column {unknown[0]}, and its CSV has none")
            return
        if len(body) != len(table.rows):
            ledger.fail(file, "", f"has {len(body)} rows, and its CSV has {len(table.rows)}")
            return
        columns = [by_words[_words(heading)] for heading in headings]
        missing -= set(columns)
        for (line, shown), row in zip(body, table.rows, strict=True):
            if len(shown) != len(columns):
                ledger.fail(file, f"line {line}", f"has {len(shown)} cells, and its CSV has {len(columns)}")
                continue
            for column, text in zip(columns, shown, strict=True):
                if not _shows(text, row[column]):
                    ledger.fail(file, f"line {line}", f"{column} is {text}, but its CSV has {row[column]}")
    for column in sorted(missing):
        ledger.fail(file, "", f"lacks the column {column} of its CSV")


def _words(heading: str) -> str:
    return " ".join(heading.replace("_", " ").split())


def _shows(text: str, cell: str) -> bool:
    return text == " ".join(cell.split()) or bool(re.fullmatch(NUMBER, cell) and text == f"{float(cell):.6g}")
