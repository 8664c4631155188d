"""Which files in results/ the present config, code and inputs would make, judged by content alone."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from kentropy.pipeline.sharded.sweep import ShardedSweep
from kentropy.pipeline.sweep import Sweep
from kentropy.store import layout
from kentropy.store.provenance import file_sha256, sha256_if_readable
from kentropy.store.samples import read_description

_GENERATED = (
    "samples/*",
    "selections/*",
    "sharded/*",
    "tables/*",
    "figures/*",
    "paper/*",
    "provenance/*",
    "report.html",
    "numbers.tex",
)


@dataclass(frozen=True)
class Survey:
    """Paths start with `results/`. `foreign` files lie among the results, but no run wrote them."""

    current: dict[str, str]
    outdated: list[str]
    foreign: list[str]


def survey(
    sweeps: Mapping[str, Sweep],
    sharded: Mapping[str, ShardedSweep],
    tasks: Mapping[str, Any],
    planned: Iterable[str],
) -> Survey:
    """`tasks` are those of the rules that leave a provenance record, and a full run makes `planned`."""
    current = _with_current_steps(tasks, dict([*_current_data(sweeps), *_current_sharded(sharded)]))
    present = (path for pattern in _GENERATED for path in Path(layout.RESULTS).glob(pattern))
    others = {path.as_posix() for path in present if path.is_file() and path.name[0] != "."} - set(current)
    written = set(planned)
    for path in others:
        if path.endswith((".npz", ".jsonl", ".json")) and "task_hash" in (stored := header(path)):
            written |= {path, *map(layout.in_results, stored.get("outputs", []))}
    return Survey(current, sorted(others & written), sorted(others - written))


def header(path: str) -> dict[str, Any]:
    """What a sample, a file of selections or a record says of itself: nothing if it is absent or damaged."""
    try:
        if path.endswith(".npz"):
            return read_description(path)
        with Path(path).open("rb") as stream:
            return dict(json.loads(stream.readline() if path.endswith(".jsonl") else stream.read()))
    except (OSError, EOFError, KeyError, TypeError, ValueError, BadZipFile):
        return {}


def _current_data(sweeps: Mapping[str, Sweep]) -> Iterator[tuple[str, str]]:
    for dataset, sweep in sweeps.items():
        sample, selections = layout.sample_path(dataset), layout.selections_path(dataset)
        if header(sample).get("task_hash") == sweep.sample_task["task_hash"]:
            yield sample, (sample_hash := file_sha256(sample))
            wanted = {"task_hash": sweep.gather_task["task_hash"], "sample_sha256": sample_hash}
            if wanted.items() <= header(selections).items():
                yield selections, file_sha256(selections)


def _current_sharded(sweeps: Mapping[str, ShardedSweep]) -> Iterator[tuple[str, str]]:
    for dataset, sweep in sweeps.items():
        picks, selections = layout.sharded_paths(dataset)
        stored, wanted = header(selections), {"task_hash": sweep.task["task_hash"]}
        if (wanted | {"picks_sha256": sha256_if_readable(picks)}).items() <= stored.items() and (
            "error" in header(picks) or sweep.was_made_from_these(stored)
        ):
            yield from ((picks, stored["picks_sha256"]), (selections, file_sha256(selections)))


def _with_current_steps(tasks: Mapping[str, Any], current: dict[str, str]) -> dict[str, str]:
    """A step is current if its task is the same, its inputs are current and its outputs were not edited."""

    def hashes(record: Mapping[str, Any], side: str) -> dict[str, str]:
        return {layout.in_results(name): record["sha256"][name] for name in record[side]}

    waiting = {}
    for rule, task in tasks.items():
        record = header(layout.record_path(rule))
        if record.get("task_hash") == task["task_hash"] and all(
            sha256_if_readable(path) in (digest, None) for path, digest in hashes(record, "outputs").items()
        ):
            waiting[layout.record_path(rule)] = record
    while ready := [path for path in waiting if hashes(waiting[path], "inputs").items() <= current.items()]:
        for path in ready:
            current |= hashes(waiting.pop(path), "outputs") | {path: file_sha256(path)}
    return current
