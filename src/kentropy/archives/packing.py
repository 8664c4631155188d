"""Writes a run, its config, its versions and the user's files into one ZIP file."""

import json
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kentropy.archives.describing import crate_metadata, readme, requirements
from kentropy.archives.withholding import copy_without_data, data_files
from kentropy.audit.archive import CONFIG, PROJECT, archived_config, archived_path, stays_inside
from kentropy.audit.folder import Folder
from kentropy.audit.hashes import MANIFEST, WITHHELD, check_hashes
from kentropy.audit.ledger import Ledger
from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.finding import is_library
from kentropy.store.layout import RESULTS
from kentropy.store.provenance import sha256_if_readable


class Packed(NamedTuple):
    """What went in, and the results and data files that did not."""

    members: list[str]
    left_out: list[str]


def write_archive(
    home: Path, output: Path, *, without_data: bool = False, licence: str | None = None
) -> Packed:
    """`home` is the run's working folder. Only what the manifest lists goes in, and only unchanged."""
    folder, manifest = _finished_run(home)
    private = data_files(manifest) if without_data else set()
    files = dict(_user_files(home, manifest, private))
    if output.resolve().is_relative_to(folder.root.resolve()) or output.suffix.lower() != ".zip":
        raise InputError(f"give the archive a name that ends in .zip, outside {folder.root}; not {output}")
    with tempfile.TemporaryDirectory(prefix="kentropy-") as staging:
        results, names = folder.root, [MANIFEST, *manifest["files"]]
        if without_data:
            results = Path(staging)
            names = copy_without_data(folder, manifest, results)
        files |= {f"{RESULTS}/{name}": results / name for name in names}
        left_out = sorted(private) + [f"{RESULTS}/{name}" for name in manifest["files"] if name not in names]
        config = archived_config(manifest)
        texts = {
            "README.md": readme(manifest, WITHHELD in names),
            CONFIG: yaml.safe_dump(config, default_flow_style=None, sort_keys=False, allow_unicode=True),
            "requirements.txt": requirements(manifest["environment"]),
        }
        metadata = crate_metadata(manifest, [*texts, *files], licence)
        texts["ro-crate-metadata.json"] = json.dumps(metadata, indent=2, ensure_ascii=False) + "\n"
        _write_zip(output, texts, files)
    return Packed([*texts, *files], left_out)


def _finished_run(home: Path) -> tuple[Folder, dict[str, Any]]:
    if not (home / RESULTS / MANIFEST).is_file():
        raise InputError(f"there is no finished run in {home.resolve()}: it has no {RESULTS}/{MANIFEST}")
    folder, ledger = Folder(home / RESULTS), Ledger()
    if WITHHELD in folder.files:
        raise InputError(f"{folder.root} is from an archive without data, and cannot be archived again")
    manifest = check_hashes(folder, ledger)
    # A stray file is simply not archived.
    changes = [each for each in ledger.failures if each.file in {MANIFEST, *folder.listed}]
    if changes or manifest is None:
        raise InputError(f"the results are not as the run left them ({changes[0]}). Run it again first")
    return folder, manifest


def _user_files(home: Path, manifest: Mapping[str, Any], private: set[str]) -> Iterator[tuple[str, Path]]:
    bundled = {entry.get("bundled") for entry in manifest["config"]["datasets"]}
    for each in manifest["inputs"]:
        if (name := each["path"]) in private or name in bundled:
            continue
        # A module from Python's path is listed by its place within a folder of that path.
        places = [Path(folder, name[2:]) for folder in sys.path] if name.startswith("…/") else [home / name]
        path = next((path for path in places if sha256_if_readable(path) == each["sha256"]), None)
        if path is None:
            raise InputError(f"{name} has changed or moved since the run. Run it again first")
        if not stays_inside(archived_path(name)):
            raise InputError(f"{name} has a name that not every system can unpack; rename it")
        # An installed package is pinned, and not copied.
        if not (name.startswith("…/") and is_library(path.resolve())):
            yield f"{PROJECT}/{archived_path(name)}", path


def _write_zip(output: Path, texts: Mapping[str, str], files: Mapping[str, Path]) -> None:
    with (
        atomic_path(output) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped,
    ):
        for name, text in texts.items():
            zipped.writestr(name, text)
            zipped.getinfo(name).external_attr = 0o100644 << 16
        for name, path in files.items():
            zipped.write(path, name)
