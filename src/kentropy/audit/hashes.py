"""The folder's files against the manifest, and against what each job recorded."""

import re
from collections.abc import Mapping
from typing import Any

from kentropy.audit.folder import Folder
from kentropy.audit.ledger import Ledger
from kentropy.store.provenance import file_sha256

MANIFEST, WITHHELD = "manifest.json", "withheld.json"
# What people put beside results to explain them.
_DOCUMENT = re.compile(
    r"(.*/)?(readme|licen[cs]e|citation|notes|changelog)(\.(md|txt|rst|cff|pdf|html))?|[^/]*\.(md|txt)", re.I
)
_DESKTOP_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def read_manifest(folder: Folder) -> dict[str, Any]:
    """Also tells the folder which of its files are outdated, and which an archive has withheld."""
    manifest = folder.record(MANIFEST)
    folder.listed = dict(manifest["files"])
    documents = filter(_DOCUMENT.fullmatch, folder.files - folder.listed.keys())
    folder.outdated = {*manifest["outdated"], *documents}
    if WITHHELD in folder.files:
        withheld = folder.record(WITHHELD)
        folder.left_out, folder.redacted = set(withheld["left_out"]), dict(withheld["redacted"])
    return manifest


def check_hashes(folder: Folder, ledger: Ledger) -> dict[str, Any] | None:
    """Returns the manifest, if there is a usable one."""
    for name in sorted(folder.irregular):
        ledger.fail(name, "", "is a link or a device, and was not opened")
    if MANIFEST not in folder.files:
        ledger.fail(MANIFEST, "", "is missing: the run did not finish, or this is only part of its results")
        return None
    with ledger.reading(MANIFEST):
        manifest = read_manifest(folder)
        hashes = {name: file_sha256(folder.path(name)) for name in folder.files - {MANIFEST, WITHHELD}}
        _check_listing(folder, manifest, hashes, ledger)
        for name in folder.current("provenance"):
            with ledger.reading(name):
                _check_record(name, folder.record(name), manifest["files"], ledger)
        return manifest
    return None


def _check_listing(
    folder: Folder, manifest: Mapping[str, Any], hashes: Mapping[str, str], ledger: Ledger
) -> None:
    for name, expected in (manifest["outdated"] | manifest["files"] | folder.redacted).items():
        if name in hashes and not (name in manifest["outdated"] and _DOCUMENT.fullmatch(name)):
            problem = (
                f"has changed: its SHA-256 is {hashes[name][:12]}…, and the manifest has {expected[:12]}…"
            )
            ledger.record("hashes", name, "", [] if hashes[name] == expected else [problem])
        elif name in folder.left_out:
            ledger.skip(name, "left out of the archive, since it was made from the data")
        elif name not in folder.outdated:
            ledger.fail(name, "", "is missing")
    for name in sorted(hashes.keys() - manifest["files"].keys()):
        if _DOCUMENT.fullmatch(name):
            ledger.skip("", "a document that no run wrote", name)
        elif name in folder.outdated:
            ledger.skip("", "not made by this config and code", name)
        elif name.rpartition("/")[2] in _DESKTOP_FILES:
            ledger.skip("", "added by a file manager", name)
        else:
            ledger.fail(name, "", "is extra: the manifest does not list it")
    for name in sorted(folder.redacted):
        ledger.skip("", "that it is what the run wrote, less the data", name)
    for rule in manifest["not_made"]:
        ledger.skip("", "these rules have no current results", rule)
    for name in folder.current("figures") + ["report.html"] * folder.has("report.html"):
        ledger.skip("", "what it shows; only its hash and those of its tables are checked", name)


def _check_record(file: str, record: Mapping[str, Any], listed: Mapping[str, str], ledger: Ledger) -> None:
    for name in record["inputs"] + record["outputs"]:
        if listed.get(name) != record["sha256"][name]:
            ledger.fail(name, "", f"the manifest does not list it with the hash that {file} recorded")
