"""The manifest: what a results folder holds and what made it. docs/auditing.md has the format."""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from kentropy.datasets.samples import read_description
from kentropy.kernels.registry import kernel_files
from kentropy.pipeline import layout
from kentropy.pipeline.environment import describe_environment
from kentropy.pipeline.jobs import file_sha256, write_text
from kentropy.pipeline.plan import Plan
from kentropy.pipeline.private_paths import PathHider
from kentropy.pipeline.sweep import Sweep
from kentropy.pipeline.upkeep import stored_task_hash

_RESULTS = Path("results")
_GENERATED = ("samples/*", "selections/*", "tables/*", "figures/*", "provenance/*", "report.html")


def write_manifest(plan: Plan, sweeps: Mapping[str, Sweep], report_task: Mapping[str, Any]) -> list[str]:
    """Returns the current results. It depends on the folder, never on the run's target, outcome or time."""
    tasks = {step.rule: step.task(list(sweeps)) for step in plan.studies}
    tasks |= {step.rule: step.task() for step in plan.drawings} | {"write_report": dict(report_task)}
    try:
        manifest = PathHider(plan.config)(_describe(plan, sweeps, tasks))
        write_text(layout.MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")
    except OSError as error:
        sys.exit(f"Could not write {layout.MANIFEST}: {error.strerror}. Run again to write it.")
    return [str(_RESULTS / name) for name in manifest["files"]]


def _describe(plan: Plan, sweeps: Mapping[str, Sweep], tasks: Mapping[str, Any]) -> dict[str, Any]:
    files = dict(_current_data(sweeps))
    files |= _current_steps(tasks, files)
    present = [_name(path) for pattern in _GENERATED for path in _RESULTS.glob(pattern) if path.is_file()]
    outdated = sorted(name for name in present if name not in files and "/." not in name)
    return {
        "format": layout.FORMAT_VERSION,
        "environment": describe_environment(),
        "config": plan.config,
        "seeds": _seeds(plan.config),
        "inputs": [{"path": path, "sha256": digest} for path, digest in sorted(set(_inputs(plan, files)))],
        "files": dict(sorted(files.items())),
        "outdated": {name: file_sha256(_RESULTS / name) for name in outdated},
        "not_made": [rule for rule in tasks if _name(layout.record_path(rule)) not in files],
    }


def _name(path: str | Path) -> str:
    return Path(path).relative_to(_RESULTS).as_posix()


def _current_data(sweeps: Mapping[str, Sweep]) -> Iterator[tuple[str, str]]:
    """The samples and selections that this config and code would not make again, with their hashes."""
    for dataset, sweep in sweeps.items():
        sample, selections = layout.sample_path(dataset), layout.selections_path(dataset)
        if stored_task_hash(sample) != sweep.sample_task["task_hash"]:
            continue
        yield _name(sample), (sample_hash := file_sha256(sample))
        if stored_task_hash(selections) == sweep.gather_task["task_hash"]:
            with Path(selections).open("rb") as stream:
                if json.loads(stream.readline())["sample_sha256"] == sample_hash:
                    yield _name(selections), file_sha256(selections)


def _current_steps(tasks: Mapping[str, Any], data: Mapping[str, str]) -> dict[str, str]:
    """Outputs keep the hash that their own job recorded, so a later run does not vouch for an edited file."""
    paths = {layout.record_path(rule): task["task_hash"] for rule, task in tasks.items()}
    waiting = {
        path: json.loads(Path(path).read_bytes())
        for path, task_hash in paths.items()
        if stored_task_hash(path) == task_hash
    }
    files = dict(data)

    def is_current(record: Mapping[str, Any]) -> bool:
        return all(files.get(name) == record["sha256"][name] for name in record["inputs"])

    while ready := [path for path, record in waiting.items() if is_current(record)]:
        for path in ready:
            record = waiting.pop(path)
            files |= {name: record["sha256"][name] for name in record["outputs"]}
            files[_name(path)] = file_sha256(path)
    return files


def _seeds(config: Mapping[str, Any]) -> dict[str, Any]:
    seeds: dict[str, Any] = {
        "datasets": {entry["name"]: entry.get("seed", 0) for entry in config["datasets"]}
    }
    for name, section in config.items():
        if "seed" in section or "seeds" in section:
            # Some studies take a count of seeds, which then start at 0.
            given = section.get("seeds", [section.get("seed")])
            seeds[name] = [*range(given)] if isinstance(given, int) else given
    return seeds


def _inputs(plan: Plan, files: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The user's files. A data file has the hash that it had when its sample was made."""
    others = [path for study in plan.studies for path in study.files]
    for entry in plan.config["datasets"]:
        others += kernel_files(entry.get("kernel"))
        sample = layout.sample_path(entry["name"])
        if _name(sample) in files and (digest := read_description(sample).get("file_sha256")):
            yield entry.get("file") or entry["bundled"], digest
    for method in [*plan.config["grid"]["methods"], *plan.config["comparison"]["methods"]]:
        place = method.rpartition(":")[0]
        others.append(place if place.endswith(".py") else f"{place.replace('.', '/')}.py")
    yield from ((path, file_sha256(path)) for path in others if Path(path).is_file())
