"""From a config's entry, with its lists and draws, to an entry for each of its samples."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from kentropy.runtime.combinations import MAX_COMBINATIONS, as_text, combinations

Entry = Mapping[str, Any]

DEFAULT_SIZE, DEFAULT_DIMENSION = 500, 2
SWEPT_KEYS = ("size", "dimension", "components", "freedom", "kernel")
_LONGEST_NAME = 120


def expand(entry: Entry) -> Iterator[dict[str, Any]]:
    """One entry for each combination of listed values and each draw, with its `family` and its `axes`."""
    options = entry.get("options", {})
    settings = {key: entry[key] for key in SWEPT_KEYS if key in entry} | options
    if "draws" in entry:
        settings["draw"] = [*range(min(entry["draws"], MAX_COMBINATIONS + 1))]
    fixed = {key: value for key, value in entry.items() if key != "draws"}
    for chosen, axes in combinations(settings):
        sample = fixed | {key: value for key, value in chosen.items() if key not in options}
        if options:
            sample["options"] = {key: chosen[key] for key in options}
        if axes:
            sample |= {"name": _sample_name(entry["name"], axes), "family": entry["name"], "axes": axes}
        yield sample


def _sample_name(family: str, axes: Mapping[str, Any]) -> str:
    """It depends on no other sample's values. A hash tells apart those that a file's name cannot hold."""
    whole = "".join(f"_{key}-{as_text(value)}" for key, value in axes.items())
    plain = re.sub(r"[^a-z0-9_.-]+", "-", whole.lower())[: _LONGEST_NAME - len(family)]
    return family + (plain if plain == whole else f"{plain}-{hashlib.sha256(whole.encode()).hexdigest()[:6]}")
