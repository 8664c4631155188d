"""The studies and figures that the studies' folders declare, from which the workflow makes one rule each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from kentropy.methods import MethodCode, method_code, method_hash
from kentropy.pipeline.figure_section import check_figure_names, formats_of, look_of
from kentropy.pipeline.job_code import code_files, code_hash
from kentropy.runtime.errors import InputError
from kentropy.store import layout
from kentropy.store.provenance import Sources, sha256_if_readable, signed
from kentropy.studies.claims.claim import claimed_tables
from kentropy.studies.folders import StudyFolder, modules_called, study_folders

_TABULATE, _DRAW = "kentropy.pipeline.tabulate", "kentropy.pipeline.draw"
_JUDGE = "kentropy.studies.claims.verdicts:run"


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
    section: Mapping[str, Any]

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
            "look": look_of(self.name, self.section),
        }
        return signed(task, self.tables, self.outputs())


class Plan:
    """Every study's steps and figures, and a last step that judges their claims."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        self.studies: list[Study] = []
        self.drawings: list[Drawing] = []
        for folder in study_folders():
            for name, options in folder.declaration["steps"].items():
                self.studies.append(self._step(folder, name, options))
            for name, options in folder.declaration.get("figures", {}).items():
                tables, call = (
                    options.get("tables", [name]),
                    folder.module(options.get("call", "figure:draw")),
                )
                topic = folder.declaration["topic"]
                caption = folder.path / f"{name}.rst"
                self.drawings.append(Drawing(name, tables, call, caption, topic, config["figures"]))
        figures = [name for folder in study_folders() for name in folder.declaration.get("figures", {})]
        check_figure_names(config["figures"], figures)
        claims = {"topics_hash": code_hash(*modules_called("claims"))}
        self.studies.append(
            Study("claims", ["claims"], _JUDGE, "claims", claims, ["claims"], reads=claimed_tables())
        )

    def _step(self, folder: StudyFolder, name: str, options: Mapping[str, Any]) -> Study:
        is_configured = name == folder.path.name and "config" in folder.declaration
        parameters = dict(self.config[name]) if is_configured else {}
        methods, files = (self._listed(options.get(key, [])) for key in ("methods", "files"))
        if "methods" in options:
            try:
                parameters["methods"] = {method: method_hash(method) for method in methods}
            except InputError as error:
                raise InputError(f"{name}.methods: {error}") from None
        given = {"tables": [name], **options, "methods": methods, "files": _files_in(files)}
        given["call"] = folder.module(options.get("call", "tables:run"))
        return Study(name, topic=folder.declaration["topic"], parameters=parameters, **given)

    def _listed(self, entries: Sequence[str]) -> list[str]:
        """An entry such as `config:grid.methods` stands for that list."""
        listed: list[Any] = []
        for entry in entries:
            address = entry.removeprefix("config:")
            listed += [entry] if address == entry else reduce(getitem, address.split("."), self.config)
        return listed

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


def _files_in(paths: Sequence[str]) -> list[str]:
    if not paths:
        return []
    # Imported late, since it loads NumPy and every job makes a plan.
    from kentropy.committee.conll import list_files

    return list(map(str, list_files(paths)))
