"""Lets one run at a time work in a folder, and lets it be stopped."""

import fcntl
import signal
import threading
from pathlib import Path
from typing import IO

from kentropy.runtime.errors import InputError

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


def handle_sigterm_on_a_thread() -> None:
    """The scheduler's handler takes a lock, and would wait for ever on the thread that already holds it."""
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        signal.signal(
            signal.SIGTERM, lambda *given: threading.Thread(target=handler, args=given, daemon=True).start()
        )
