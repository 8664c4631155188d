"""Copies a run's results without the user's rows. What a file was made from decides, never what it shows.

A result that was made from the data, however indirectly, is left out. There are three exceptions, each cut
down to row numbers and scores: samples, selections, and the tables that their study lists under `no_rows`.
"""

import csv
import json
import shutil
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Any

from kentropy.audit.folder import Folder, table_name
from kentropy.audit.hashes import MANIFEST, WITHHELD
from kentropy.pipeline.report import render_report
from kentropy.store.layout import FORMAT_VERSION, REPORT, name_of
from kentropy.store.provenance import file_sha256, write_text
from kentropy.store.samples import write_sample
from kentropy.store.selections import write_selections

# Any other file of the user's is taken for data.
_SOURCE_SUFFIXES = {".py", ".rst", ".tex", ".bib", ".bst", ".cls", ".sty"}
_KEPT_FACTS: tuple[str, ...] = ("name", "recipe", "size", "dimension", "kernel", "power", "file_sha256")
_KEPT_FACTS += ("default_scale", "scale_meaning")
_KEPT_ARRAYS = ("rows", "held_out_rows")
# An error's message may quote the row that caused it.
_NO_REASON = "the reason is withheld with the data"


def data_files(manifest: Mapping[str, Any]) -> set[str]:
    """Those of the manifest's inputs that hold data, or might."""
    entries = manifest["config"]["datasets"]
    named = {entry.get("file") for entry in entries}.union(*manifest.get("data_files", {}).values())
    named = named.union(*manifest.get("shards", {}).values())
    paths = {each["path"] for each in manifest["inputs"]} - {entry.get("bundled") for entry in entries}
    return {path for path in paths if path in named or not _is_source(PurePosixPath(path))}


def _is_source(path: PurePosixPath) -> bool:
    return path.suffix in _SOURCE_SUFFIXES or path.name == "study.yaml"


def copy_without_data(folder: Folder, manifest: Mapping[str, Any], copy: Path) -> list[str]:
    """Returns the names of the files in the copy."""
    names, report = list(manifest["files"]), name_of(REPORT)
    # Those that hold, in the run's own folder, something that the copy must not.
    stored = [name for name in names if name.startswith(("samples/", "selections/", "sharded/"))]
    private = {name for name in stored if name.endswith(".npz") and _cut_sample(folder, name, copy)}
    for name in stored:
        sample = name.replace("selections/", "samples/").removesuffix(".jsonl") + ".npz"
        if sample in private and _cut_selections(folder, name, copy):
            private.add(name)
    made = {name: folder.maker(name) for name in names if name not in stored}
    for name in TopologicalSorter(
        {name: record.get("inputs", []) for name, record in made.items()}
    ).static_order():
        if name not in made or name.startswith("provenance/"):
            continue
        record = made[name]
        if not record or private.intersection(record["inputs"]) or _opens_data(record, manifest):
            is_vouched = name.startswith("tables/") and table_name(name) in manifest.get("no_rows", [])
            if not is_vouched or _cut_table(folder, name, copy):
                private.add(name)
    for name in [MANIFEST, *names]:
        if name not in private:
            (copy / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(folder.path(name), copy / name)
    if report in private:
        present = [name for name in names if (copy / name).exists()]
        write_text(
            copy / report, render_report(copy, present, manifest["config"], manifest["environment"], True)
        )
    redacted = {name: file_sha256(copy / name) for name in sorted(private) if (copy / name).exists()}
    withheld = {"format": FORMAT_VERSION, "left_out": sorted(private - redacted.keys()), "redacted": redacted}
    write_text(copy / WITHHELD, json.dumps(withheld, indent=2, ensure_ascii=False) + "\n")
    return [name for name in [MANIFEST, WITHHELD, *names] if (copy / name).exists()]


def _opens_data(record: Mapping[str, Any], manifest: Mapping[str, Any]) -> bool:
    """Whether a job may have read data besides the results that it was given."""
    if record["kind"] == "paper":
        return not data_files(manifest).isdisjoint(record["parameters"].get("files", []))
    if record["kind"] != "study":
        return False
    if "data_files" not in manifest:
        # Version 0.1.0 did not record which study read which file.
        return bool(data_files(manifest))
    return ".py:" in record["call"] or f"tabulate_{record['name']}" in manifest["data_files"]


def _cut_sample(folder: Folder, name: str, copy: Path) -> bool:
    """Whether it is the user's data, as it may be if their own generator made it."""
    description, arrays = folder.archive(name)
    recipe = description["recipe"]
    if "bundled" in recipe or ":" not in recipe.get("generator", ":"):
        return False
    facts = {key: description[key] for key in _KEPT_FACTS if key in description}
    facts |= (
        {"error": _NO_REASON} if "error" in description else {"withheld": sorted({*arrays} - {*_KEPT_ARRAYS})}
    )
    write_sample(copy / name, facts, {key: arrays[key] for key in _KEPT_ARRAYS if key in arrays})
    return True


def _cut_selections(folder: Folder, name: str, copy: Path) -> bool:
    """Whether there was anything to cut."""
    header, cells = folder.lines(name)
    if has_reasons := any("refused" in cell for cell in cells):
        cut = [cell | {"refused": _NO_REASON} if "refused" in cell else cell for cell in cells]
        write_selections(copy / name, header, cut)
    return has_reasons


def _cut_table(folder: Folder, name: str, copy: Path) -> bool:
    """Whether there was anything to cut. Only the CSV is then written, and not its typeset forms."""
    table = folder.table(table_name(name))
    has_reasons = any(row.get("refused") for row in table.rows)
    if has_reasons and name == table.file:
        (copy / name).parent.mkdir(exist_ok=True)
        with (copy / name).open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, table.columns, lineterminator="\n")
            writer.writeheader()
            writer.writerows(row | {"refused": row["refused"] and _NO_REASON} for row in table.rows)
    return has_reasons
