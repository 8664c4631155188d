"""Tells the user why a first run is slow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event


class _FirstCompilation(event.Listener):
    """numba sends `numba:compile` only when the cache did not have the function."""

    announced = False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            print("kentropy: compiling for this machine; later runs will skip this", file=sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def announce_compilation() -> Iterator[None]:
    with event.install_listener("numba:compile", _FirstCompilation()):
        yield


@contextmanager
def compiler_waits() -> Iterator[list[float]]:
    """On leaving, the list has the seconds spent compiling or loading compiled code, if any were."""
    waits: list[float] = []
    with event.install_timer("numba:compiler_lock", waits.append):
        yield waits
