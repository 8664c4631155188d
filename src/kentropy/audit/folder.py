"""Reads a results folder as untrusted data: nothing is executed, and no path or link leads out of it."""

import csv
import io
import json
import os
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.audit.ledger import Withheld
from kentropy.runtime.errors import InputError
from kentropy.store.layout import versioned
from kentropy.store.provenance import file_sha256

Row = dict[str, str]


@dataclass
class Table:
    """Cells as written. `checked` has, for each column, the rows that some check has recomputed."""

    file: str
    columns: list[str]
    rows: list[Row]
    checked: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))


def row_label(position: int) -> str:
    """As a spreadsheet or an editor numbers it, the header being row 1."""
    return f"row {position + 2}"


class Folder:
    """Only the regular files found by walking the folder can be opened, whatever name is asked for."""

    def __init__(self, root: str | Path, label: str | None = None) -> None:
        """`label` names it in findings."""
        self.root, self.label = Path(root), label or str(Path(root))
        if not self.root.is_dir():
            raise InputError(f"{root} is not a folder")
        self.files: set[str] = set()
        self.irregular: set[str] = set()
        self.outdated: set[str] = set()
        # In an archive without data: the files that are absent, and the hashes of those that were cut down.
        self.left_out: set[str] = set()
        self.redacted: dict[str, str] = {}
        self.listed: dict[str, str] = {}
        self.tables: dict[str, Table] = {}
        self._walk()

    def _walk(self) -> None:
        prefixes = [""]
        while prefixes:
            prefix = prefixes.pop()
            for entry in os.scandir(self.root / prefix):
                name = prefix + entry.name
                if entry.is_file(follow_symlinks=False):
                    self.files.add(name)
                elif not entry.is_dir(follow_symlinks=False):
                    self.irregular.add(name)
                elif name != "published":
                    prefixes.append(f"{name}/")

    def current(self, subfolder: str, suffix: str = "") -> list[str]:
        names = self.files - self.outdated
        return sorted(name for name in names if name.startswith(f"{subfolder}/") and name.endswith(suffix))

    def has(self, name: str) -> bool:
        return name in self.files and name not in self.outdated

    def path(self, name: str) -> Path:
        if name in self.left_out - self.files:
            raise Withheld(name)
        if name not in self.files:
            raise InputError(f"{name} is not in the folder")
        return self.root / name

    def original_sha256(self, name: str) -> str:
        """As the run wrote the file, before any data was taken out of it."""
        return self.listed[name] if name in self.redacted else file_sha256(self.path(name))

    @cached_property
    def _makers(self) -> dict[str, dict[str, Any]]:
        records = map(self.record, self.current("provenance", ".json"))
        return {name: record for record in records for name in record["outputs"]}

    def maker(self, name: str) -> dict[str, Any]:
        """The record of the job that wrote a file; empty if there is none."""
        return self._makers.get(name, {})

    def sources(self, name: str) -> set[str]:
        """Every result that a file was made from, directly or through others."""
        found: set[str] = set()
        pending = [name]
        while pending:
            new = set(self.maker(pending.pop()).get("inputs", [])) - found
            found |= new
            pending += new
        return found

    def text(self, name: str) -> str:
        return self.path(name).read_text(encoding="utf-8-sig")

    def record(self, name: str) -> dict[str, Any]:
        return versioned(json.loads(self.text(name)))

    def lines(self, name: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The header and the cells of a file of selections."""
        header, *cells = map(json.loads, self.path(name).read_bytes().splitlines())
        return versioned(header), cells

    def archive(self, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """A sample's description and arrays. Stored ones are not compressed, so their size bounds memory."""
        with zipfile.ZipFile(self.path(name)) as archive:
            if sum(member.file_size for member in archive.infolist()) > self.path(name).stat().st_size:
                raise InputError("it is compressed, and a run never compresses a sample")
        with np.load(self.path(name), allow_pickle=False) as stored:
            arrays = dict(stored)
        return versioned(json.loads(arrays.pop("description").item())), arrays

    def table(self, name: str) -> Table:
        """`name` is without folder or suffix."""
        if name not in self.tables:
            file = f"tables/{name}.csv"
            columns, *rows = [*filter(None, csv.reader(io.StringIO(self.text(file))))] or [[]]
            if len(set(columns)) < len(columns):
                raise InputError(f"{file} repeats a column name")
            for position, row in enumerate(rows):
                if len(row) != len(columns):
                    raise InputError(f"{file}, {row_label(position)} has {len(row)} of {len(columns)} cells")
            self.tables[name] = Table(file, columns, [dict(zip(columns, row, strict=True)) for row in rows])
        return self.tables[name]


def table_name(file: str) -> str:
    return file.removeprefix("tables/").rpartition(".")[0]
