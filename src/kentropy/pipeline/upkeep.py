"""Keeps a working folder sound across killed runs, changed configs and lost Snakemake metadata."""

import fcntl
import json
import shutil
import sys
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from kentropy.datasets.samples import read_description
from kentropy.errors import InputError
from kentropy.pipeline import layout

_held: list[IO[str]] = []


def claim_folder() -> None:
    """Keep other runs out, with a lock that dies with this process, and clear what a killed run left."""
    Path("scratch").mkdir(exist_ok=True)
    _held.append(Path("scratch/lock").open("a"))  # noqa: SIM115
    try:
        fcntl.flock(_held[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError("another run is at work in this folder") from None
    except OSError as error:
        print(
            f"This file system cannot lock ({error.strerror}): start only one run at a time in this folder."
        )
    for folder in ("results", "scratch"):
        for partial in Path(folder).rglob(".partial-*"):
            partial.unlink(missing_ok=True)


def set_aside_removed(datasets: Collection[str]) -> None:
    """Keep data that left the config out of a folder that gets shared, without losing its solved cells."""
    for pattern in (layout.sample_path("*"), layout.selections_path("*")):
        for path in sorted(Path().glob(pattern)):
            if path.stem not in datasets and stored_task_hash(str(path)):
                Path(layout.REMOVED).mkdir(exist_ok=True)
                shutil.move(path, layout.removed_path(path))
                print(f"{path.stem} is not in the config: moved {path} to {layout.REMOVED}/", file=sys.stderr)


def stored_task_hash(path: str) -> str | None:
    """The hash of the code and parameters behind a sample, a file of selections or a provenance record."""
    return _header(path).get("task_hash")


def is_left_out(sample: str) -> bool:
    return "error" in _header(sample)


def _header(path: str) -> dict[str, Any]:
    try:
        if path.endswith(".npz"):
            return read_description(path)
        with Path(path).open("rb") as stream:
            return dict(json.loads(stream.readline() if path.endswith(".jsonl") else stream.read()))
    except (OSError, EOFError, KeyError, TypeError, ValueError, BadZipFile):
        return {}
