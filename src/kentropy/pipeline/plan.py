"""The studies and figures that the rule files declare, from which the workflow makes one rule each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kentropy.methods import MethodCode, method_code
from kentropy.pipeline import layout
from kentropy.pipeline.job_code import code_files, code_hash
from kentropy.pipeline.jobs import Sources, sha256_if_readable, signed

_TABULATE, _DRAW = "kentropy.pipeline.tabulate", "kentropy.pipeline.draw"


@dataclass(frozen=True)
class Study:
    """A function from parameters to tables. docs/contributing.md explains each field."""

    name: str
    tables: Sequence[str]
    call: str
    topic: str
    parameters: Mapping[str, Any]
    paper: Sequence[str] = ()
    samples: bool = False
    selections: bool = False
    each_dataset: bool = False
    reads: Sequence[str] = ()
    files: Sequence[str] = ()
    methods: Sequence[str] = ()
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
            "tables": [layout.table_path(name) for name in self.reads],
        }

    @cached_property
    def user_files(self) -> Sources:
        files = {path: sha256_if_readable(path) for path in self.files}
        return files | {path: digest for code in self._methods for path, digest in code.user_files.items()}

    def sources(self) -> Sources:
        library = {path: digest for code in self._methods for path, digest in code.library_files.items()}
        return code_files(self.call, _TABULATE) | library | self.user_files

    @cached_property
    def _methods(self) -> list[MethodCode]:
        return [method_code(name) for name in self.methods]

    def task(self, datasets: Sequence[str]) -> dict[str, Any]:
        """All that decides the tables besides what other results hold."""
        wanted = {"samples": self.samples, "selections": self.selections, "tables": bool(self.reads)}
        task = {
            "kind": "study",
            "name": self.name,
            "topic": self.topic,
            "call": self.call,
            "source_hash": code_hash(self.call, _TABULATE),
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

    @property
    def rule(self) -> str:
        return f"draw_{self.name}"

    def outputs(self) -> list[str]:
        return [layout.figure_path(self.name, suffix) for suffix in layout.FIGURE_FORMATS]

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
        }
        return signed(task, self.tables)


@dataclass
class Plan:
    """Collects the declarations. `topic` is the name of the rule file that is being read."""

    config: Mapping[str, Any]
    captions: Path
    topic: str = ""
    studies: list[Study] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
    # Files that ordinary rules make from `result_files`, and that the default target should ask for.
    summaries: list[str] = field(default_factory=list)

    def study(self, name: str, *, tables: Sequence[str] = (), call: str = "", **options: Any) -> None:
        options.setdefault("parameters", self.config.get(name, {}))
        call = _in_full(call or name, "studies", "run")
        self.studies.append(Study(name, tables or [name], call, self.topic, **options))

    def figure(self, name: str, *, tables: Sequence[str] = (), call: str = "") -> None:
        call = _in_full(call or name, "figures", "draw")
        self.drawings.append(Drawing(name, tables or [name], call, self.captions / f"{name}.rst", self.topic))

    def topic_files(self, topic: str) -> list[str]:
        return [path for step in self._steps() if step.topic == topic for path in _written_by(step)]

    def result_files(self) -> list[str]:
        """Every sample, file of selections, table, figure and provenance record."""
        names = [entry["name"] for entry in self.config["datasets"]]
        stored = [*map(layout.sample_path, names), *map(layout.selections_path, names)]
        return [*stored, *(path for step in self._steps() for path in _written_by(step))]

    def _steps(self) -> list[Study | Drawing]:
        return [*self.studies, *self.drawings]


def _written_by(step: Study | Drawing) -> list[str]:
    return [*step.outputs(), layout.record_path(step.rule)]


def _in_full(call: str, package: str, usual_function: str) -> str:
    module, _, function = call.partition(":")
    return f"kentropy.{package}.{module}:{function or usual_function}"
