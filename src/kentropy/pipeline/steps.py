"""A study's step and a figure: what each reads and writes, and all that decides its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kentropy.methods import MethodCode, Spec, method_code
from kentropy.pipeline.figure_section import formats_of, look_of
from kentropy.pipeline.job_code import code_files, code_hash, user_files
from kentropy.store import layout
from kentropy.store.provenance import Sources, sha256_if_readable, signed

_TABULATE, _DRAW = "kentropy.pipeline.tabulate", "kentropy.pipeline.draw"


@dataclass(frozen=True)
class Study:
    """A function from parameters to tables. docs/own-code.md explains each field."""

    name: str
    tables: Sequence[str]
    call: str
    topic: str
    parameters: Mapping[str, Any]
    paper: Sequence[str] = ()
    no_rows: Sequence[str] = ()
    samples: bool = False
    selections: bool = False
    sharded: Sequence[str] | None = None
    each_dataset: bool | str = False
    reads: Sequence[str] = ()
    files: Sequence[str] = ()
    methods: Sequence[Spec] = ()
    functions: Sequence[str] = ()
    threads: int = 1
    memory_mb: int = 2000
    minutes: int = 30

    @property
    def rule(self) -> str:
        return f"tabulate_{self.name}"

    def outputs(self) -> list[str]:
        typeset = [layout.table_path(name, suffix) for name in self.paper for suffix in layout.PAPER_FORMATS]
        return [*map(layout.table_path, self.tables), *typeset]

    def inputs(self, datasets: Sequence[str]) -> dict[str, list[str]]:
        return {
            "samples": [layout.sample_path(name) for name in datasets if self.samples],
            "selections": [layout.selections_path(name) for name in datasets if self.selections],
            "sharded": [path for name in self.sharded or () for path in layout.sharded_paths(name)],
            "tables": [layout.table_path(name) for name in self.reads],
        }

    @cached_property
    def user_files(self) -> Sources:
        files = {path: sha256_if_readable(path) for path in self.files}
        files |= user_files(self.call, *self.functions)
        return files | {path: digest for code in self._methods for path, digest in code.user_files.items()}

    def sources(self) -> Sources:
        library = {path: digest for code in self._methods for path, digest in code.library_files.items()}
        return code_files(self.call, _TABULATE, *self.functions) | library | self.user_files

    @cached_property
    def _methods(self) -> list[MethodCode]:
        return [method_code(spec) for spec in self.methods]

    def task(self, datasets: Sequence[str]) -> dict[str, Any]:
        """All that decides the tables besides what other results hold."""
        wanted = {"samples": self.samples, "selections": self.selections, "tables": bool(self.reads)}
        wanted["sharded"] = self.sharded is not None
        task = {
            "kind": "study",
            "name": self.name,
            "topic": self.topic,
            "call": self.call,
            "source_hash": code_hash(self.call, _TABULATE, *self.functions),
            "parameters": dict(self.parameters),
            "given": [name for name, is_wanted in wanted.items() if is_wanted],
        }
        used = [*(self.user_files[path] for path in self.files), *(code.hash for code in self._methods)]
        return signed(task, self.inputs(datasets), self.outputs(), self.files, used)


@dataclass(frozen=True)
class Drawing:
    """A function from tables to a figure."""

    name: str
    tables: Sequence[str]
    call: str
    caption: Path
    topic: str
    section: Mapping[str, Any]
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def rule(self) -> str:
        return f"draw_{self.name}"

    def outputs(self) -> list[str]:
        return [layout.figure_path(self.name, suffix) for suffix in formats_of(self.section)]

    def sources(self) -> Sources:
        return code_files(self.call, _DRAW)

    def task(self) -> dict[str, Any]:
        task = {
            "kind": "figure",
            "name": self.name,
            "call": self.call,
            "source_hash": code_hash(self.call, _DRAW),
            "topic": self.topic,
            "caption": " ".join(self.caption.read_text(encoding="utf-8").split()),
            "parameters": dict(self.parameters),
            "look": look_of(self.name, self.section),
        }
        return signed(task, self.tables, self.outputs())
