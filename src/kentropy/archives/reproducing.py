"""Unpacks an archive's config and files into an empty folder, and runs them there."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kentropy.archives.trust import needing_trust
from kentropy.audit.archive import CONFIG, PROJECT, Archive, archived_path
from kentropy.pipeline.choosing import suited_names
from kentropy.runtime.errors import InputError
from kentropy.store.layout import in_results, record_path
from kentropy.store.outside import MODULES
from kentropy.store.provenance import file_sha256, sha256_if_readable, write_text
from kentropy.studies.folders import study_folders

_NAMED = 5


class Prepared(NamedTuple):
    """What to ask of the workflow, what to add to its environment, and the data sets that cannot be run."""

    targets: list[str]
    variables: dict[str, str]
    dropped: list[str]


def prepare(archive: Archive, directory: Path, *, trust: bool, data: Path | None = None) -> Prepared:
    """Nothing is written until every check has passed, and then only what the manifest lists."""
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise InputError(f"{directory} is not an empty folder; name a new one")
    manifest, config, inputs = archive.manifest(), archive.config(), archive.inputs()
    held = [name for name in inputs if f"{PROJECT}/{name}" in archive.members]
    if not trust and (suspects := needing_trust(config, inputs)):
        raise InputError(
            f"{archive.path} holds or names code, or files outside it: {_listed(suspects)}. "
            "Nothing was run. Read its config.yaml and project/, and add --trust if you trust them"
        )
    # An installed package's modules are pinned, and not archived.
    wanted = {name: inputs[name] for name in inputs.keys() - held if not name.startswith(f"{MODULES}/")}
    supplied = _find_by_hash(data, wanted) if data else {}
    config, dropped = _without_data_sets(config, wanted.keys() - supplied.keys(), archive)

    directory.mkdir(parents=True, exist_ok=True)
    archive.unpack(PROJECT, held, directory)
    for name in held:
        if file_sha256(directory / name) != inputs[name]:
            raise InputError(f"{PROJECT}/{name} in {archive.path} is not the file that the run used")
    # Shards may be too large to copy. Two with one content must still be two files.
    linkable = {inputs[name]: name for name in sorted(set().union(*archive.shards().values()))}
    for name, path in supplied.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        if linkable.get(inputs[name]) == name:
            (directory / name).symlink_to(path.resolve())
        else:
            shutil.copyfile(path, directory / name)
    write_text(directory / CONFIG, yaml.safe_dump(config, default_flow_style=None, sort_keys=False))
    variables = {}
    if trust and (directory / MODULES).is_dir():
        folders = [str((directory / MODULES).resolve()), os.environ.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return Prepared(_targets(manifest, config, bool(dropped)), variables, dropped)


def _find_by_hash(data: Path, wanted: Mapping[str, str]) -> dict[str, Path]:
    """Only files of the right name are read, since the folder may be large."""
    if not data.is_dir():
        raise InputError(f"{data} is not a folder")
    names = {Path(name).name for name in wanted}
    found = {sha256_if_readable(path): path for path in data.rglob("*") if path.name in names}
    if missing := sorted(name for name, digest in wanted.items() if digest not in found):
        raise InputError(f"{data} has no file with the name and the content of {_listed(missing)}")
    return {name: found[digest] for name, digest in wanted.items()}


def _without_data_sets(
    config: dict[str, Any], missing: set[str], archive: Archive
) -> tuple[dict[str, Any], list[str]]:
    """The config less the data sets whose files are missing, and their names."""
    shards = archive.shards()
    files = [
        shards.get(str(entry.get("name")), {archived_path(str(entry.get("file", "")))})
        for entry in config["datasets"]
    ]
    kept = [entry for entry, own in zip(config["datasets"], files, strict=True) if missing.isdisjoint(own)]
    if not kept or missing.difference(*files):
        raise InputError(
            f"{archive.path} lacks {_listed(sorted(missing))}. Give the folder that has the data to --data"
        )
    return config | {"datasets": kept}, [
        str(each.get("name")) for each in config["datasets"] if each not in kept
    ]


def _targets(manifest: Mapping[str, Any], config: Mapping[str, Any], has_dropped: bool) -> list[str]:
    """Of a run that made only some results, those."""
    if not manifest["not_made"]:
        return []
    kinds = ("provenance/",) if has_dropped else ("provenance/", "samples/", "selections/", "sharded/")
    targets = [in_results(name) for name in manifest["files"] if name.startswith(kinds)]
    idle = _idle_records(config) if has_dropped else set()
    return [target for target in targets if target not in idle] or ["request_manifest"]


def _idle_records(config: Mapping[str, Any]) -> set[str]:
    """Of the studies that are left without a data set of their kind."""
    is_sharded, folders = ["files" in entry for entry in config["datasets"]], study_folders()
    names = suited_names(folders, None, not all(is_sharded), any(is_sharded))
    return {
        record_path(f"{verb}_{name}")
        for folder in folders
        for verb, kind in (("tabulate", "steps"), ("draw", "figures"))
        for name in folder.declaration.get(kind, {})
        if folder.name not in names
    }


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(map(repr, names[:_NAMED])) + more
