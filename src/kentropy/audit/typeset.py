"""The Markdown and LaTeX tables, read back and compared with their CSV."""

import re

from kentropy.audit.cells import NUMBER
from kentropy.audit.folder import Folder, Table, table_name
from kentropy.audit.ledger import Ledger
from kentropy.runtime.errors import InputError

_LATEX_NAMES = {"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textless": "<"}
_LATEX_NAMES |= {"textgreater": ">", "textbar": "|", "ell": "ℓ", "tau": "τ", "varepsilon": "ε", "sigma": "σ"}
_LATEX_NAMES |= {"to": "→", "infty": "∞", "le": "≤", "ge": "≥", "times": "×", "pm": "±", "|": "‖", "-": "−"}
_LATEX_ESCAPE = re.compile(r"\\([a-z]+)\{\}|\$\\?([a-z]+|[|-])\$|\\([&%$#_{}])|\{([][*])\}")


def check_typeset(folder: Folder, ledger: Ledger, prefix: str = "") -> None:
    """`prefix` goes before the file names in findings."""
    for suffix, read in ((".md", _markdown), (".tex", _latex)):
        for file in folder.current("tables", suffix):
            with ledger.reading(prefix + file):
                lines = list(enumerate(folder.text(file).removesuffix("\n").split("\n"), start=1))
                _compare(prefix + file, read(lines), folder.table(table_name(file)), ledger)


def _markdown(lines: list[tuple[int, str]]) -> dict[int, list[str]]:
    if not re.fullmatch(r"[-:| ]+", lines.pop(1)[1]):
        raise InputError("its second line is not a rule")
    return {at: [re.sub(r"\\(.)", r"\1", cell) for cell in line[2:-2].split(" | ")] for at, line in lines}


def _latex(lines: list[tuple[int, str]]) -> dict[int, list[str]]:
    def restored(match: re.Match[str]) -> str:
        return match[3] or match[4] or _LATEX_NAMES.get(match[1] or match[2], match[0])

    return {
        at: [_LATEX_ESCAPE.sub(restored, cell) for cell in line.removesuffix(r" \\").split(" & ")]
        for at, line in lines
        if not re.fullmatch(r"\\(begin\{tabular\}\{[lr]*\}|(top|mid|bottom)rule|end\{tabular\})", line)
    }


def _compare(file: str, lines: dict[int, list[str]], table: Table, ledger: Ledger) -> None:
    rows = [table.columns or [""], *(list(row.values()) for row in table.rows)]
    before = len(ledger.failures)
    if len(lines) != len(rows):
        ledger.fail(file, "", f"has {len(lines) - 1} rows, and its CSV has {len(rows) - 1}")
        return
    for (line, shown), row in zip(lines.items(), rows, strict=True):
        if len(shown) != len(row):
            ledger.fail(file, f"line {line}", f"has {len(shown)} cells, and its CSV has {len(row)}")
            continue
        for column, text, cell in zip(rows[0], shown, row, strict=True):
            if text != " ".join(cell.split()) and not (
                re.fullmatch(NUMBER, cell) and text == f"{float(cell):.6g}"
            ):
                ledger.fail(file, f"line {line}", f"{column} is {text}, but its CSV has {cell}")
    ledger.agreed["Markdown and LaTeX tables"] += len(ledger.failures) == before
