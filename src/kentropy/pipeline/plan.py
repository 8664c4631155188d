"""The studies and figures that the studies' folders declare, from which the workflow makes one rule each."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from kentropy.datasets.recipes import index_datasets
from kentropy.methods import expand_methods, method_hash
from kentropy.pipeline.choosing import suited_names, with_those_read
from kentropy.pipeline.figure_section import check_figure_names, formats_of, look_of
from kentropy.pipeline.job_code import code_hash, user_files
from kentropy.pipeline.paper.steps import PaperStep, paper_steps
from kentropy.pipeline.steps import Drawing, Study
from kentropy.runtime.errors import InputError
from kentropy.store import layout
from kentropy.store.provenance import Sources, sha256_if_readable
from kentropy.studies.claims.claim import all_claims
from kentropy.studies.folders import StudyFolder, modules_called, study_folders

_TIME = "kentropy.pipeline.timing"
_JUDGE = "kentropy.studies.claims.verdicts:run"


class Plan:
    """The chosen studies' steps and figures, and a last step that judges their claims."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        entries = index_datasets(config["datasets"])
        self.datasets = {name: entry for name, entry in entries.items() if "files" not in entry}
        self.sharded = {name: entry for name, entry in entries.items() if "files" in entry}
        folders = study_folders(Path())
        figures = [name for folder in folders for name in folder.declaration.get("figures", {})]
        check_figure_names(config["figures"], [*figures, layout.TIMES_FIGURE])
        self.folders = with_those_read(
            folders, suited_names(folders, config.get("studies"), bool(self.datasets), bool(self.sharded))
        )
        self.studies: list[Study] = []
        self.drawings: list[Drawing] = []
        for folder in self.folders:
            for name, options in folder.declaration["steps"].items():
                self.studies.append(self._step(folder, name, options))
            for name, options in folder.declaration.get("figures", {}).items():
                self.drawings.append(self._drawing(folder, name, options))
        self.studies.append(self._judging())
        tables = [path for step in self.studies for path in step.outputs()]
        self.paper = paper_steps(config, tables + [path for step in self.drawings for path in step.outputs()])

    def _step(self, folder: StudyFolder, name: str, options: Mapping[str, Any]) -> Study:
        is_configured = name == folder.name and "config" in folder.declaration
        parameters = dict(self.config[name]) if is_configured else {}
        listed = {key: self._listed(options.get(key, [])) for key in ("methods", "files", "functions")}
        given = {"tables": [name], **options, **listed, "files": _files_in(listed["files"])}
        given["functions"] = [function for function in listed["functions"] if ":" in function]
        given["sharded"] = list(self.sharded) if options.get("sharded") else None
        try:
            specs = expand_methods(listed["methods"])
            if "methods" in options:
                parameters["methods"] = {
                    key: spec | {"hash": method_hash(spec)} for key, spec in specs.items()
                }
        except InputError as error:
            raise InputError(f"{name}.methods: {error}") from None
        given |= {"call": folder.module(options.get("call", "tables:run")), "methods": list(specs.values())}
        # Code that is missing is named now, and not when the first job asks for its hash.
        user_files(given["call"], *given["functions"])
        return Study(name, topic=folder.declaration["topic"], parameters=parameters, **given)

    def _drawing(self, folder: StudyFolder, name: str, options: Mapping[str, Any]) -> Drawing:
        call, caption = folder.module(options.get("call", "figure:draw")), folder.path / f"{name}.rst"
        if not caption.is_file():
            raise InputError(f"the figure {name} needs a caption: write one in {caption}")
        user_files(call)
        tables, topic = options.get("tables", [name]), folder.declaration["topic"]
        parameters = self._setting(options["parameters"], dict) if "parameters" in options else {}
        return Drawing(name, tables, call, caption.resolve(), topic, self.config["figures"], parameters)

    def _judging(self) -> Study:
        named = study_folders(Path(), self.config.get("studies"))
        modules = modules_called("claims", named)
        parameters = {"topics_hash": code_hash(*modules), "studies": [folder.name for folder in named]}
        tables = sorted({claim.cells.table for claim in all_claims(named)})
        return Study(
            "claims", ["claims"], _JUDGE, "claims", parameters, ["claims"], reads=tables, functions=modules
        )

    def _listed(self, entries: Sequence[Any]) -> list[Any]:
        """An entry such as `config:grid.methods` stands for that list."""
        listed: list[Any] = []
        for entry in entries:
            is_address = isinstance(entry, str) and entry.startswith("config:")
            listed += self._setting(entry, list) if is_address else [entry]
        return listed

    def _setting(self, address: str, kind: type) -> Any:
        with suppress(KeyError, TypeError):
            if isinstance(
                value := reduce(getitem, address.removeprefix("config:").split("."), self.config), kind
            ):
                return value
        raise InputError(f"a study names {address}, which is not a {kind.__name__} in the config")

    def parts(self, step: Study) -> dict[str, list[str]]:
        """The samples of each job of a step that has one job a sample, or one a family."""
        parts: dict[str, list[str]] = {}
        for name, entry in self.datasets.items():
            parts.setdefault(entry.get("family", name) if step.each_dataset == "family" else name, []).append(
                name
            )
        return parts

    def timing_task(self) -> dict[str, Any]:
        return {"source_hash": code_hash(_TIME), "look": look_of(layout.TIMES_FIGURE, self.config["figures"])}

    def timing_figures(self) -> list[str]:
        return [f"timings/{layout.TIMES_FIGURE}.{suffix}" for suffix in formats_of(self.config["figures"])]

    def selection_files(self) -> list[str]:
        """None, unless some study works on the grid's cells."""
        is_wanted = any(step.selections for step in self.studies)
        return [layout.selections_path(name) for name in self.datasets if is_wanted]

    def sharded_files(self) -> list[str]:
        """None, unless some study works on the data sets that are in shards."""
        return [path for step in self.studies for path in step.inputs([])["sharded"]]

    def user_files(self) -> Sources:
        """Every file of the user's that the studies, their figures and their audit are made of."""
        files = {path: digest for step in self.studies for path, digest in step.user_files.items()}
        files |= {path: digest for step in self.paper for path, digest in step.user_files.items()}
        own = [folder for folder in self.folders if folder.is_users]
        files |= user_files(*(step.call for step in self.drawings), *modules_called("checks", own))
        texts = [path for each in own for path in [each.path / "study.yaml", *each.path.glob("*.rst")]]
        return files | {path.as_posix(): sha256_if_readable(path) for path in texts}

    def sample_files(self) -> list[str]:
        """None, unless some study works on the config's data sets."""
        is_wanted = any(step.samples or step.selections for step in self.studies)
        return [layout.sample_path(name) for name in self.datasets if is_wanted]

    def topic_files(self, topic: str) -> list[str]:
        return [path for step in self._steps() if step.topic == topic for path in _written_by(step)]

    def result_files(self) -> list[str]:
        """Every sample, file of selections, table, figure and provenance record."""
        stored = [*self.sample_files(), *self.selection_files(), *self.sharded_files()]
        return [*stored, *(path for step in self._steps() for path in _written_by(step))]

    def _steps(self) -> list[Study | Drawing | PaperStep]:
        return [*self.studies, *self.drawings, *self.paper]


def _written_by(step: Study | Drawing | PaperStep) -> list[str]:
    return [*step.outputs(), layout.record_path(step.rule)]


def _files_in(paths: Sequence[str]) -> list[str]:
    if not paths:
        return []
    # Imported late, since it loads NumPy and every job makes a plan.
    from kentropy.committee.conll import list_files

    return list(map(str, list_files(paths)))
