"""Reads an archive as untrusted data. docs/archives.md has the format."""

import hashlib
import json
import os
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from kentropy.audit.ledger import Ledger
from kentropy.runtime.errors import InputError, reading
from kentropy.store.layout import MANIFEST, RESULTS, versioned
from kentropy.store.outside import is_reserved, map_paths, portable_path

CONFIG, PROJECT = "config.yaml", "project"
# What zipfile raises for a damaged, encrypted or oddly compressed archive.
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, UnicodeDecodeError
_MOST_TEXT_BYTES = 2**28


class Archive:
    """One bad name refuses the whole archive, before anything is unpacked."""

    def __init__(self, path: Path, zipped: zipfile.ZipFile) -> None:
        self.path, self._zipped = path, zipped
        self.members = {member.filename: member for member in zipped.infolist() if not member.is_dir()}
        for member in zipped.infolist():
            if member.header_offset < 0:
                raise InputError(f"{path} is not a whole ZIP archive: its start is missing")
            is_file = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
            if not is_file or not stays_inside(member.filename.removesuffix("/")):
                raise InputError(f"{path} holds {member.filename!r}, which could lead out of its folder")
        folders = {str(parent) for name in self.members for parent in PurePosixPath(name).parents}
        if len(self.members) < sum(not each.is_dir() for each in zipped.infolist()) or folders & {
            *self.members
        }:
            raise InputError(f"{path} holds two things of one name")
        if MANIFEST not in self.members:
            raise InputError(f"{path} is not an archive of a run: it has no {MANIFEST}")

    def read(self, name: str) -> bytes:
        if name not in self.members or self.members[name].file_size > _MOST_TEXT_BYTES:
            raise InputError(f"{self.path} has no usable {name}")
        with _damage(self.path):
            return self._zipped.read(name)

    def manifest(self) -> dict[str, Any]:
        try:
            manifest = versioned(json.loads(self.read(MANIFEST)))
            return manifest | {"files": dict(manifest["files"]), "not_made": list(manifest["not_made"])}
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.path} has a damaged {MANIFEST}: {error}") from None

    def config(self) -> dict[str, Any]:
        """Aliases are refused, since a few of them can stand for more text than memory holds."""
        text = self.read(CONFIG)
        try:
            if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
                raise ValueError("it has aliases")
            config = json.loads(json.dumps(yaml.safe_load(text)))
            if not all(isinstance(entry, dict) for entry in config["datasets"]):
                raise ValueError("its data sets are not mappings")
        except (yaml.YAMLError, ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"{self.path} has a damaged {CONFIG}: {' '.join(str(error).split())}") from None
        return config

    def under(self, folder: str) -> list[str]:
        return sorted(
            name.removeprefix(f"{folder}/") for name in self.members if name.startswith(f"{folder}/")
        )

    def unpack(self, folder: str, names: list[str], destination: Path) -> None:
        """Writes these files of one of its folders, as plain files that were not there before."""
        size = sum(self.members[f"{folder}/{name}"].file_size for name in names)
        if size > shutil.disk_usage(destination).free:
            raise InputError(f"{self.path} unpacks to {size:,} bytes, more than {destination} has room for")
        for name in names:
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            with (
                _damage(self.path),
                self._zipped.open(f"{folder}/{name}") as source,
                (destination / name).open("xb") as copy,
            ):
                shutil.copyfileobj(source, copy)

    def inputs(self) -> dict[str, str]:
        """The hash of each file of the user's that the run read, by its place in a new working folder."""
        manifest = self.manifest()
        try:
            bundled = {entry.get("bundled") for entry in manifest["config"]["datasets"]}
            listed = [each for each in manifest["inputs"] if each["path"] not in bundled]
            inputs = {archived_path(each["path"]): str(each["sha256"]) for each in listed}
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{self.path} has a damaged {MANIFEST}: {error!r}") from None
        if misplaced := [name for name in inputs if not stays_inside(name) or is_reserved(name)]:
            raise InputError(f"{self.path} lists {misplaced[0]!r}, which is no place for a run's input")
        return inputs

    def shards(self) -> dict[str, set[str]]:
        """Those of the inputs that are shards, by the name of their entry in the config."""
        inputs = self.inputs().keys()
        try:
            listed = self.manifest().get("shards", {})
            return {name: inputs & {*map(archived_path, paths)} for name, paths in listed.items()}
        except (TypeError, AttributeError) as error:
            raise InputError(f"{self.path} has a damaged {MANIFEST}: {error!r}") from None

    def sha256(self, name: str) -> str:
        with _damage(self.path), self._zipped.open(name) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]

    @contextmanager
    def results(self, with_inputs: bool, with_shards: bool = False) -> Iterator[Path]:
        """A temporary copy of its results folder, which may lie in a copy of the run's working folder."""
        with tempfile.TemporaryDirectory(prefix="kentropy-") as folder:
            (results := Path(folder, RESULTS)).mkdir()
            self.unpack(RESULTS, self.under(RESULTS), results)
            if with_inputs or (with_shards and self.under(f"{RESULTS}/sharded")):
                wanted = self.inputs().keys() if with_inputs else set().union(*self.shards().values())
                self.unpack(PROJECT, sorted(wanted & {*self.under(PROJECT)}), Path(folder))
            yield results


def check_project(archive: Archive, ledger: Ledger) -> None:
    """The config and the user's files against the manifest."""
    inputs, held = archive.inputs(), archive.under(PROJECT)
    for name in held:
        is_listed = inputs.get(name) == archive.sha256(f"{PROJECT}/{name}")
        ledger.record(
            "hashes", f"{PROJECT}/{name}", "", [] if is_listed else ["is not a file that the run read"]
        )
    for name in sorted(inputs.keys() - held):
        ledger.skip("", "read by the run, and not in the archive", name)
    if archive.config() != archived_config(archive.manifest()):
        ledger.fail(CONFIG, "", "is not the config that the manifest records")


def archived_config(manifest: Mapping[str, Any]) -> dict[str, Any]:
    read = [PurePosixPath(each["path"]) for each in manifest["inputs"]]
    places = {place for path in read for place in (path, path.parent) if place.name not in ("", "..")}
    return map_paths(manifest["config"], portable_path, lambda text: PurePosixPath(text) in places)


def archived_path(name: str) -> str:
    return os.path.normpath(portable_path(name))


def stays_inside(name: str) -> bool:
    """Whether a path is relative and plain, on any system."""
    return not {"", ".", ".."} & {*name.split("/")} and not {"\\", "\0"} & {*name} and name[1:3] != ":/"


@contextmanager
def open_archive(path: str | Path) -> Iterator[Archive]:
    with reading(path):
        stream = Path(path).open("rb")  # noqa: SIM115
    with stream:
        with _damage(path):
            zipped = zipfile.ZipFile(stream)
        yield Archive(Path(path), zipped)


@contextmanager
def _damage(path: str | Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{path} is not a whole ZIP archive: {error}") from None
