"""The job that runs a study and writes its tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from kentropy.datasets.samples import load_samples
from kentropy.pipeline.solved import kept_path
from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.user_code.loading import load_call
from kentropy.store.outside import hide_folders
from kentropy.store.provenance import Check, file_sha256
from kentropy.store.selections import read_cells
from kentropy.store.sharded import read_sharded
from kentropy.store.tables import read_tables, write_table

Tables = dict[str, pd.DataFrame]


def run_study(task: Mapping[str, Any], inputs: Mapping[str, Sequence[str]]) -> Tables:
    readers = {"samples": load_samples, "selections": selections_frame, "tables": read_tables}
    readers["sharded"] = read_sharded
    given = {name: read(inputs.get(name, [])) for name, read in readers.items() if name in task["given"]}
    tables = load_call(task["call"])(**task["parameters"], **given)
    return {task["name"]: tables} if isinstance(tables, pd.DataFrame) else tables


def selections_frame(paths: Sequence[str]) -> pd.DataFrame:
    """One row a grid cell, with the stored fields as columns."""
    return pd.DataFrame([cell for path in paths for cell in read_cells(path)])


def run_part(
    rule: str, dataset: str, task: Mapping[str, Any], inputs: Mapping[str, Sequence[str]], check: Check
) -> Tables:
    """A study's tables for one data set. Any that were made from the same inputs and code are reused."""
    hashes = [file_sha256(path) for name in task["given"] for path in inputs[name]]
    # A pickle may not open in another version of pandas.
    kept = kept_path(rule, dataset, task["task_hash"], pd.__version__, *hashes)
    if kept.exists():
        return pd.read_pickle(kept)
    tables = run_study(task, inputs)
    check()
    save_part(tables, kept)
    return tables


def save_part(tables: Tables, path: str | Path) -> None:
    with atomic_path(path) as partial:
        pd.to_pickle(tables, partial)


def join_parts(paths: Sequence[str]) -> Tables:
    """The tables of one data set after another."""
    pieces: dict[str, list[pd.DataFrame]] = {}
    for path in paths:
        for name, table in pd.read_pickle(path).items():
            pieces.setdefault(name, []).append(table)
    return {
        name: pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
        for name, tables in pieces.items()
    }


def save_tables(tables: Tables, paths: Sequence[str]) -> None:
    declared = {Path(path).stem for path in paths}
    if declared != set(tables):
        raise ValueError(
            f"the study returned the tables {sorted(tables)}, not the declared {sorted(declared)}"
        )
    for table in tables.values():
        if "refused" in table:
            table["refused"] = table["refused"].map(
                lambda why: hide_folders(why) if isinstance(why, str) else why
            )
    for path in paths:
        write_table(tables[Path(path).stem], path)
