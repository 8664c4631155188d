"""Which studies a run needs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from kentropy.pipeline.config import load_schema
from kentropy.runtime.errors import InputError
from kentropy.studies.claims.claim import all_claims
from kentropy.studies.folders import StudyFolder, check_study_name, study_folders

_SHARDED = "sharded"


def suited_names(
    folders: Sequence[StudyFolder], names: Sequence[str] | None, has_samples: bool, has_shards: bool
) -> list[str]:
    """The named studies or all. Where the grid is solved, those of ours that tabulate it follow the data."""
    named = [folder for folder in folders if names is None or folder.name in names]
    on_grid = [
        folder
        for folder in named
        if any(step.get("selections") for step in folder.declaration["steps"].values())
    ]
    idle = {folder.name for folder in on_grid if not (has_samples or folder.is_users)}
    kept = [folder.name for folder in named if folder.name not in {*idle, _SHARDED}]
    return kept + [_SHARDED] * (has_shards and (bool(on_grid) or _SHARDED in (names or ())))


def with_those_read(folders: Sequence[StudyFolder], names: Sequence[str] | None) -> list[StudyFolder]:
    """The named studies or all, and of the others only the steps that make a table which those read."""
    _refuse_shared_names(folders)
    makers = {
        table: (name, step)
        for folder in folders
        for name, step in folder.declaration["steps"].items()
        for table in step.get("tables", [name])
    }
    named = [folder for folder in folders if names is None or folder.name in names]
    pending, needed = [(folder.name, table) for folder in named for table in _tables_read(folder)], set()
    while pending:
        reader, table = pending.pop()
        if table not in makers:
            raise InputError(f"the study {reader} reads the table {table}, which no study makes")
        name, step = makers[table]
        if name not in needed:
            needed.add(name)
            pending += [(name, each) for each in step.get("reads", [])]
    chosen = (folder if folder in named else _cut_down(folder, needed) for folder in folders)
    return [folder for folder in chosen if folder in named or folder.declaration["steps"]]


def _cut_down(folder: StudyFolder, needed: set[str]) -> StudyFolder:
    steps = {name: step for name, step in folder.declaration["steps"].items() if name in needed}
    return folder._replace(declaration=folder.declaration | {"steps": steps, "figures": {}})


def refuse_taken_name(name: str) -> None:
    """A new study gives its name to a section of the config, a step, a table and a figure."""
    check_study_name(name)
    if name in load_schema()["properties"]:
        raise InputError(f"{name} is a section of the config; give the study another name")
    declared: dict[str, dict] = {"steps": {name: {}}, "figures": {name: {}}}
    _refuse_shared_names([*study_folders(Path()), StudyFolder(Path(name), declared)])


def _tables_made(folder: StudyFolder) -> list[str]:
    return [
        table for name, step in folder.declaration["steps"].items() for table in step.get("tables", [name])
    ]


def _tables_read(folder: StudyFolder) -> list[str]:
    tables = [table for step in folder.declaration["steps"].values() for table in step.get("reads", [])]
    for name, figure in folder.declaration.get("figures", {}).items():
        tables += figure.get("tables", [name])
    return [*tables, *(claim.cells.table for claim in all_claims([folder]))]


def _refuse_shared_names(folders: Sequence[StudyFolder]) -> None:
    """Case is ignored, as some file systems ignore it."""
    names = Counter([("tables", "claims"), ("steps", "claims")])
    for folder in folders:
        declared = {kind: folder.declaration.get(kind, {}) for kind in ("steps", "figures")}
        for kind, given in (declared | {"tables": _tables_made(folder)}).items():
            names.update((kind, name.lower()) for name in given)
        (kind, name), count = names.most_common(1)[0]
        if count > 1:
            raise InputError(
                f"study {folder.name}: the name {name} is taken among the {kind}; choose another"
            )
