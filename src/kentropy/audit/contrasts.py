"""How two runs' configs, environments and input files differ."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from kentropy.audit.archive import archived_path
from kentropy.audit.ledger import Ledger
from kentropy.audit.samples import without_folders

_ABSENT = object()


def contrast_runs(ours: Mapping[str, Any], theirs: Mapping[str, Any], ledger: Ledger) -> bool:
    """Takes two manifests. Returns whether the runs asked the same code for the same thing."""
    parts = {
        "config": lambda run: run["config"],
        "environment": lambda run: run["environment"],
        "inputs": _inputs,
    }
    found = {part: [*_differences("", read(ours), read(theirs))] for part, read in parts.items()}
    # A package that only one side has installed is the least likely cause of a discrepancy.
    found["environment"].sort(key=lambda difference: difference[1].startswith("only "))
    for part, differences in found.items():
        for place, message in differences:
            ledger.contrast(part, place, message)
    is_same_input = not found["config"] and not found["inputs"]
    return is_same_input and ours["environment"]["source_hash"] == theirs["environment"]["source_hash"]


def _inputs(manifest: Mapping[str, Any]) -> dict[str, str]:
    return {archived_path(each["path"]): f"SHA-256 {each['sha256'][:12]}…" for each in manifest["inputs"]}


def _differences(place: str, ours: Any, theirs: Any) -> Iterator[tuple[str, str]]:
    ours, theirs = _by_name(ours), _by_name(theirs)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in {**ours, **theirs}:
            within = f"{place}.{key}" if place else key
            yield from _differences(within, ours.get(key, _ABSENT), theirs.get(key, _ABSENT))
    elif ours is _ABSENT or theirs is _ABSENT:
        yield place, f"only there, {_shown(theirs)}" if ours is _ABSENT else f"only here, {_shown(ours)}"
    elif _placeless(ours) != _placeless(theirs):
        yield place, f"{_shown(ours)} here, {_shown(theirs)} there"


def _by_name(value: Any) -> Any:
    """A list of named entries, such as the data sets, is compared entry by entry."""
    if isinstance(value, list) and value and all(isinstance(each, dict) and "name" in each for each in value):
        return {each["name"]: each for each in value}
    return value


def _placeless(value: Any) -> Any:
    """Where a file was kept is no difference; what it held is among the inputs."""
    return [*map(_placeless, value)] if isinstance(value, list) else without_folders(value)


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"{text[:12]}…" if len(text) == 64 and text.isalnum() else text[:200]
