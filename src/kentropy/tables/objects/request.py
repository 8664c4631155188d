"""A user's file and what they said about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from kentropy.kernels.base import Kernel
from kentropy.kernels.registry import make_kernel
from kentropy.runtime.errors import InputError
from kentropy.tables.options import Options
from kentropy.tables.read import STANDARD_INPUT, read_table, read_text, suffix_of
from kentropy.tables.stacking import stacked
from kentropy.tables.table import Columns, Table

_SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Request:
    """The arguments of `load`. The rows of any `others` follow those of `path`."""

    path: Path
    kernel_name: str
    columns: Columns
    scale: float | None
    options: Options
    others: tuple[Path, ...] = ()

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def is_plain_lines(self) -> bool:
        """Naming a column says that a .txt file or standard input is a table."""
        plain = self.suffix in (".txt", ".text") or str(self.path) == STANDARD_INPUT
        tabular = self.options.ignore or self.options.separator or self.options.transpose
        return plain and self.columns is None and not tabular

    def kernel(self, objects: Any = None) -> Kernel:
        return make_kernel(self.kernel_name, self.scale, objects)

    def table(self) -> Table:
        return self.gathered(lambda one: read_table(one.path, one.options))

    def each(self) -> list[Self]:
        return [replace(self, path=path, others=()) for path in (self.path, *self.others)]

    def gathered(self, read: Callable[[Self], Table], needed: Columns = None) -> Table:
        """The table that `read` makes of each file, one below another. By default all columns are needed."""
        tables = list(map(read, self.each()))
        paths = [self.path, *self.others]
        return stacked(tables, paths, self.columns or needed) if self.others else tables[0]

    def table_of(self, columns: dict[str, Any]) -> Table:
        """A table for a file that is not one."""
        return self.filled(Table.of(columns, self.options))

    def filled(self, table: Table) -> Table:
        if not len(table):
            raise InputError(f"cannot read {self.path}: it has no data rows")
        return table

    def text(self) -> str:
        return read_text(self.path, self.options).replace("\r\n", "\n").replace("\r", "\n")

    def lines(self, name: str) -> tuple[Table, list[int]]:
        """A column of the lines that are not blank, and their line numbers if there is one file."""
        if self.others:
            return self.gathered(lambda one: one.lines(name)[0]), []
        numbered = enumerate(self.text().split("\n"), 1)
        lines = {number: line for number, line in numbered if line.strip()}
        if self.options.header and lines:
            name = lines.pop(min(lines)).strip()
        return self.table_of({name: list(lines.values())}), list(lines)


def text_sample(table: Table, name: str) -> list[str]:
    """The strings among a few cells from all along a column."""
    cells = table.column(name)[:: len(table) // _SAMPLED_ROWS + 1]
    return [cell for cell in cells.tolist() if isinstance(cell, str)]
