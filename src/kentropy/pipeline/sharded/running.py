"""Runs a step as a job, and keeps what it makes."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError
from kentropy.store.provenance import Check

Made = TypeVar("Made")


class LeftOut(NamedTuple):
    """Why the data set cannot be used. Each later step hands it on, so that other results are still made."""

    error: str


@dataclass(frozen=True)
class Step:
    """One job. `given` has what the earlier ones made, by the name of the rule's input."""

    task: Mapping[str, Any]
    wildcards: Mapping[str, str]
    given: Mapping[str, Sequence[Any]]
    check: Check

    @property
    def dataset(self) -> str:
        return self.wildcards["dataset"]

    def shards(self) -> range:
        first, last = map(int, self.wildcards["group"].split("-"))
        return range(first, last + 1)

    def kept(self, path: Path, make: Callable[[], Made]) -> Made:
        if path.exists():
            return load(path)
        self.keep(path, made := make())
        return made

    def keep(self, path: Path, made: Any) -> None:
        self.check()
        save(made, path)


def open_step(
    task: Mapping[str, Any], wildcards: Mapping[str, str], inputs: Mapping[str, Any], check: Check
) -> Step | LeftOut:
    given = {
        name: [*map(load, [paths] if isinstance(paths, str) else paths)]
        for name, paths in inputs.items()
        if name != "stale"
    }
    faults = (made for each in given.values() for made in each if isinstance(made, LeftOut))
    return next(faults, None) or Step(task, wildcards, given, check)


def outcome(body: Callable[[Step], Made], step: Step | LeftOut) -> Made | LeftOut:
    try:
        return step if isinstance(step, LeftOut) else body(step)
    except InputError as error:
        return LeftOut(str(error))


def load(path: str | Path) -> Any:
    with Path(path).open("rb") as stream:
        return pickle.load(stream)


def save(made: Any, path: str | Path) -> None:
    with atomic_path(path) as partial, partial.open("wb") as stream:
        pickle.dump(made, stream, pickle.HIGHEST_PROTOCOL)


def announce(work: str, shard: Path, is_kept: bool) -> None:
    print(f"{shard}: {'reusing' if is_kept else 'making'} its {work}")
