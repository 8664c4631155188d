"""Hashes of tasks and files, and the record of where a job's outputs came from."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from kentropy.runtime.atomic import atomic_path
from kentropy.store.layout import FORMAT_VERSION, RESULTS, in_results, name_of

# The files that a job reads besides other jobs' outputs, each with its SHA-256, or None if it cannot be read.
Sources = dict[str, str | None]
# Raises if a job's sources are not as they were planned, so that nothing made from them is kept.
Check = Callable[[], None]


def signed(task: Mapping[str, Any], *context: Any) -> dict[str, Any]:
    """The task with a `task_hash` over it and the context, which shows if a stored result is current."""
    digest = hashlib.sha256(json.dumps([task, context], sort_keys=True).encode())
    return {**task, "task_hash": digest.hexdigest()}


def file_sha256(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256_if_readable(path: str | Path) -> str | None:
    return file_sha256(path) if os.access(path, os.R_OK) and Path(path).is_file() else None


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_record(path: str, task: Mapping[str, Any], inputs: Iterable[str], outputs: Iterable[str]) -> None:
    """Paths are recorded relative to the results folder; the user's own files are named in the parameters."""

    def within_results(paths: Iterable[str]) -> list[str]:
        return [name_of(path) for path in paths if Path(path).is_relative_to(RESULTS)]

    record = {"format": FORMAT_VERSION, **task, "inputs": within_results(inputs)}
    record["outputs"] = within_results(outputs)
    record["sha256"] = {name: file_sha256(in_results(name)) for name in record["inputs"] + record["outputs"]}
    write_text(path, json.dumps(record, indent=2, ensure_ascii=False) + "\n")
