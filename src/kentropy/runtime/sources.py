"""Hashes of the source that a module runs, so that cached code and results never go stale."""

import hashlib
import re
from functools import cache
from pathlib import Path

from kentropy.runtime.stamps import stamp

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *(?:from (kentropy[\w.]*) import (\([^)]*\)|.*)|import (kentropy[\w.]*))", re.M)
_STAMPS_AT_IMPORT = {path: stamp(path) for path in _PACKAGE.rglob("*.py")}


def source_hash(*modules: str, readers: bool = True) -> str:
    """A SHA-256 over the named modules and every kentropy module that they import, at any depth.

    Work that is handed its data can leave out the `readers` of files and frames, which it never calls.
    """
    listing = "".join(f"{module}\0{_digest(module)}\0" for module in _with_imports(modules, readers))
    return hashlib.sha256(listing.encode()).hexdigest()


def source_files(*modules: str) -> dict[str, str]:
    """The files behind `source_hash`, each with the SHA-256 that it had then."""
    return {str(_path(module)): _digest(module) for module in _with_imports(modules)}


def is_unedited(module: str) -> bool:
    """Whether `source_hash` describes the code that this process runs: after an edit or a pull it may not."""
    return all(stamp(path) == _STAMPS_AT_IMPORT.get(path) for path in map(_path, _with_imports((module,))))


def all_modules() -> list[str]:
    names = (path.relative_to(_PACKAGE.parent).with_suffix("").parts for path in _STAMPS_AT_IMPORT)
    # A wheel's copy of the workflow is not code that can be imported.
    return [".".join(parts).removesuffix(".__init__") for parts in names if "shipped" not in parts]


@cache
def _with_imports(modules: tuple[str, ...], readers: bool = True) -> list[str]:
    found: set[str] = set()
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found and (readers or not module.startswith("kentropy.tables")):
            found.add(module)
            pending.extend(_imports(module))
    return sorted(found)


@cache
def _path(module: str) -> Path:
    stem = _PACKAGE.parent.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


@cache
def _source(module: str) -> bytes:
    return _path(module).read_bytes()


@cache
def _digest(module: str) -> str:
    return hashlib.sha256(_source(module)).hexdigest()


@cache
def _imports(module: str) -> list[str]:
    named = []
    for parent, members, whole in _IMPORT.findall(_source(module).decode()):
        named.append(parent or whole)
        named.extend(f"{parent}.{member}" for member in re.findall(r"\w+", members))
    return [name for name in named if _path(name).is_file()]
