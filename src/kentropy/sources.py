"""Hashes of the source that a module runs, so that cached code and results never go stale."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^ *(?:from (kentropy[\w.]*) import (\([^)]*\)|.*)|import (kentropy[\w.]*))", re.M)


def source_hash(*modules: str) -> str:
    """A SHA-256 over the named modules and every kentropy module that they import, at any depth."""
    found: set[str] = set()
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found:
            found.add(module)
            pending.extend(_imports(module))
    digest = hashlib.sha256()
    for module in sorted(found):
        digest.update(f"{module}\0{_text(module)}\0".encode())
    return digest.hexdigest()


def _path(module: str) -> Path:
    stem = _ROOT.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


@cache
def _text(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")


@cache
def _imports(module: str) -> list[str]:
    named = []
    for parent, members, whole in _IMPORT.findall(_text(module)):
        named.append(parent or whole)
        named.extend(f"{parent}.{member}" for member in re.findall(r"\w+", members))
    return [name for name in named if _path(name).is_file()]
