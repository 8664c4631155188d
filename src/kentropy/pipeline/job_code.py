"""The code that a job runs: its hash, and its files."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import kentropy
from kentropy.runtime.sources import source_files, source_hash
from kentropy.runtime.user_code.finding import UserCode, find_code
from kentropy.store import layout
from kentropy.store.provenance import Sources, file_sha256, signed


def code_hash(*calls: str, readers: bool = True) -> str:
    """Of the modules in `calls`, a package standing for every module in it, and of the job scripts."""
    own = [code.content() for code in _users(calls)]
    return signed({}, source_hash(*_modules(calls), readers=readers), _script_hashes(), *own)["task_hash"]


def code_files(*calls: str) -> Sources:
    return {**source_files(*_modules(calls)), **user_files(*calls)}


def user_files(*calls: str) -> Sources:
    """The files behind those of the calls that are the user's own."""
    return {path: digest for code in _users(calls) for path, digest in code.files().items()}


def _users(calls: Sequence[str]) -> list[UserCode]:
    own = [call for call in calls if not call.startswith("kentropy.")]
    return [find_code(call.rpartition(":")[0] or call) for call in own]


@cache
def _script_hashes() -> list[str]:
    return [file_sha256(path) for path in sorted(layout.workflow_home().glob("workflow/scripts/*.py"))]


def _modules(calls: Sequence[str]) -> list[str]:
    modules = [call.partition(":")[0] for call in calls if call.startswith("kentropy.")]
    for module in list(modules):
        folder = Path(kentropy.__file__).parents[1].joinpath(*module.split("."))
        modules += [f"{module}.{member.name}" for member in pkgutil.iter_modules([str(folder)])]
    return modules
