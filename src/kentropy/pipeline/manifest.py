"""The manifest: what a results folder holds and what made it. docs/results.md has the format."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kentropy.pipeline.environment import describe_environment
from kentropy.pipeline.plan import Plan
from kentropy.pipeline.survey import Survey, header
from kentropy.pipeline.sweep import Sweep
from kentropy.store import layout
from kentropy.store.outside import map_paths
from kentropy.store.provenance import file_sha256
from kentropy.store.sharded import listed_shards


def manifest_text(plan: Plan, sweeps: Mapping[str, Sweep], rules: Sequence[str], found: Survey) -> str:
    """It depends on the folder, never on the run's target, outcome or time."""
    folders = _named_folders(plan.config)
    inputs = {(_placeless(path, folders), digest) for path, digest in _inputs(plan, sweeps, found) if digest}
    shards: dict[str, list[str]] = {}
    for name, entry in plan.sharded.items():
        if (selections := layout.sharded_paths(name)[1]) in found.current:
            listed = listed_shards(header(selections))
            inputs |= {(path, shard["sha256"]) for path, shard in listed.items()}
            shards[entry.get("family", name)] = [*listed] or shards.get(entry.get("family", name), [])
    manifest = {
        "format": layout.FORMAT_VERSION,
        "environment": describe_environment(),
        "config": plan.config,
        "seeds": _seeds(plan.config),
        "inputs": [{"path": path, "sha256": digest} for path, digest in sorted(inputs)],
        "data_files": {step.rule: list(step.files) for step in plan.studies if step.files},
        **({"shards": shards} if shards else {}),
        "no_rows": sorted(table for step in plan.studies for table in step.no_rows),
        "files": {layout.name_of(path): digest for path, digest in sorted(found.current.items())},
        "outdated": {layout.name_of(path): file_sha256(path) for path in found.foreign},
        "not_made": [rule for rule in rules if layout.record_path(rule) not in found.current],
    }
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def _seeds(config: Mapping[str, Any]) -> dict[str, Any]:
    seeds: dict[str, Any] = {
        "datasets": {entry["name"]: entry.get("seed", 0) for entry in config["datasets"]}
    }
    for name, section in config.items():
        if isinstance(section, Mapping) and ("seed" in section or "seeds" in section):
            # Some studies take a count of seeds, which then start at 0.
            given = section.get("seeds", [section.get("seed")])
            seeds[name] = [*range(given)] if isinstance(given, int) else given
    return seeds


def _inputs(plan: Plan, sweeps: Mapping[str, Sweep], found: Survey) -> Iterator[tuple[str, str | None]]:
    """The user's files, with the hashes that they had when the results were made from them."""
    yield from plan.user_files().items()
    for entry in plan.datasets.values():
        yield from sweeps[entry["name"]].user_code.items()
        if (sample := layout.sample_path(entry["name"])) in found.current:
            yield entry.get("file") or entry.get("bundled", ""), header(sample).get("file_sha256")


def _named_folders(config: Mapping[str, Any]) -> dict[Path, str]:
    """The folders of the config's code files, each with the name that the config reaches it by."""
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    map_paths(config, note, lambda _: False)
    return {Path(text).parent.resolve(): str(Path(text).parent) for text in texts if ".py:" in text}


def _placeless(path: str, folders: Mapping[Path, str]) -> str:
    """Code from outside the working folder is named from the config's folder, or else from Python's path."""
    if not Path(path).is_absolute():
        return path
    for roots in (folders, {Path(folder).resolve(): "…" for folder in sys.path}):
        if holding := [root for root in roots if Path(path).is_relative_to(root)]:
            root = max(holding, key=lambda root: len(root.parts))
            return os.path.normpath(Path(roots[root], Path(path).relative_to(root)))
    return f"…/{Path(path).name}"
