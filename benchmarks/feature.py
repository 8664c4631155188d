"""What the `interfaces` suite knows of a feature. `features.py` lists them."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from benchmarks.files import Source

Work = Callable[[Any, int], Any]


@dataclass(frozen=True)
class Peer:
    """If `prepared`, `work` returns the call to time, having compiled it."""

    name: str
    work: Work
    prepared: bool = False


@dataclass(frozen=True)
class Feature:
    """`work` takes the loaded file and N. In `command`, {file}, {done} and {n} are filled in.

    `pipeline` holds the grid's method and any keys of the data set. `target` is the ratio aimed for.
    `cold` names the interfaces that also run with nothing compiled, at the first size, and
    `cold_aim` is the seconds aimed for there.
    """

    name: str
    source: Source
    peer: Peer
    work: Work | None
    command: str = ""
    pipeline: dict[str, Any] | None = None
    target: float | None = 2
    cold: tuple[str, ...] = ()
    cold_aim: float | None = None


def call(name: str, *arguments: Any, **options: Any) -> Any:
    """A function of kentropy that is loaded only now, so that a peer's process does not pay for it."""
    module, _, function = f"kentropy.{name}".rpartition(".")
    return getattr(import_module(module), function)(*arguments, **options)
