"""A user's file and what they said about it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kentropy.kernels.base import Kernel
from kentropy.kernels.registry import make_kernel
from kentropy.runtime.errors import InputError
from kentropy.tables.read import STANDARD_INPUT, read_table, read_text
from kentropy.tables.table import Columns, Options, Table

_SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Request:
    """The arguments of `load`."""

    path: Path
    kernel_name: str
    columns: Columns
    scale: float | None
    options: Options

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def is_plain_lines(self) -> bool:
        """Naming a column says that a .txt file or standard input is a table."""
        plain = self.suffix in (".txt", ".text") or str(self.path) == STANDARD_INPUT
        return plain and self.columns is None and not self.options.ignore and self.options.separator is None

    def kernel(self, objects: Any = None) -> Kernel:
        return make_kernel(self.kernel_name, self.scale, objects)

    def table(self) -> Table:
        return read_table(self.path, self.options)

    def table_of(self, columns: dict[str, Any]) -> Table:
        """A table for a file that is not one."""
        table = Table.of(columns, self.options)
        if not len(table):
            raise InputError(f"cannot read {self.path}: it has no data rows")
        return table

    def text(self) -> str:
        return read_text(self.path, self.options).replace("\r\n", "\n").replace("\r", "\n")

    def lines(self, name: str) -> tuple[Table, list[int]]:
        """A column of the lines that are not blank, and their line numbers."""
        numbered = enumerate(self.text().split("\n"), 1)
        lines = {number: line for number, line in numbered if line.strip()}
        if self.options.header and lines:
            name = lines.pop(min(lines)).strip()
        return self.table_of({name: list(lines.values())}), list(lines)


def suffix_of(path: Path) -> str:
    """The suffix that names the format, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def text_sample(table: Table, name: str) -> list[str]:
    """The strings among a few cells from all along a column."""
    cells = table.column(name)[:: len(table) // _SAMPLED_ROWS + 1]
    return [cell for cell in cells.tolist() if isinstance(cell, str)]
