"""Keeps a working folder sound across killed runs and lost Snakemake metadata."""

import fcntl
import json
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from kentropy.datasets.samples import read_description

_held: list[IO[str]] = []


def claim_folder() -> None:
    """Keep other runs out, with a lock that dies with this process, and clear what a killed run left."""
    Path("scratch").mkdir(exist_ok=True)
    _held.append(Path("scratch/lock").open("a"))  # noqa: SIM115
    try:
        fcntl.flock(_held[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ValueError("another run is at work in this folder") from None
    except OSError as error:
        print(
            f"This file system cannot lock ({error.strerror}): start only one run at a time in this folder."
        )
    for folder in ("results", "scratch"):
        for partial in Path(folder).rglob(".partial-*"):
            partial.unlink(missing_ok=True)


def stored_task_hash(path: str) -> str | None:
    """The hash of the code and parameters behind a sample, a file of selections or a provenance record."""
    try:
        if path.endswith(".npz"):
            return read_description(path).get("task_hash")
        with Path(path).open("rb") as stream:
            return json.loads(stream.readline() if path.endswith(".jsonl") else stream.read()).get(
                "task_hash"
            )
    except (OSError, EOFError, ValueError, BadZipFile):
        return None
