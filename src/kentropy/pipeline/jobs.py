"""What every job does: keep to its threads, log, and record where its outputs came from."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kentropy.atomic import atomic_path
from kentropy.pipeline.layout import FORMAT_VERSION

_THREAD_SETTINGS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def start_job(log: str, threads: int) -> None:
    """Call before importing anything numerical, since thread pools are sized on import."""
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(threads)))
    sys.stdout = sys.stderr = Path(log).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115


def signed(task: Mapping[str, Any], *context: Any) -> dict[str, Any]:
    """The task with a `task_hash` over it and the context, which shows if a stored result is current."""
    digest = hashlib.sha256(json.dumps([task, context], sort_keys=True).encode())
    return {**task, "task_hash": digest.hexdigest()}


def file_sha256(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_record(path: str, task: Mapping[str, Any], inputs: Iterable[str], outputs: Iterable[str]) -> None:
    """Paths are recorded relative to the results folder; the user's own files are named in the parameters."""

    def within_results(paths: Iterable[str]) -> list[str]:
        return [Path(p).relative_to("results").as_posix() for p in paths if Path(p).is_relative_to("results")]

    record = {"format": FORMAT_VERSION, **task, "inputs": within_results(inputs)}
    record["outputs"] = within_results(outputs)
    record["sha256"] = {
        name: file_sha256(Path("results", name)) for name in record["inputs"] + record["outputs"]
    }
    write_text(path, json.dumps(record, indent=2, ensure_ascii=False) + "\n")
