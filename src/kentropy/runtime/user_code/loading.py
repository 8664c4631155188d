"""Loads a user's function, named as `FILE.py:FUNCTION` or `MODULE:FUNCTION`."""

import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.finding import UserCode, added_folders, find_code, import_folders, is_library


def load_call(name: str) -> Callable[..., Any]:
    """A study's function, which is either kentropy's own or the user's."""
    return resolve_name(name) if name.startswith("kentropy.") else load_function(name)


def load_function(name: str) -> Callable[..., Any]:
    place, _, function_name = name.rpartition(":")
    if not callable(function := load_names(place).get(function_name)):
        raise InputError(f"{place} has no function called {function_name!r}")
    return function


def load_names(place: str) -> dict[str, Any]:
    """Runs a file or a module, and gives what it defines."""
    invalidate_caches()
    code = find_code(place)
    for path in code.imports.values():
        # Python takes bytecode for current if its source has kept its size and its date, to the second.
        if not is_library(path):
            with suppress(OSError):
                Path(cache_from_source(str(path))).unlink()
    try:
        return vars(import_module(code.module)) if code.module else _run_file(code)
    except SyntaxError as error:
        raise InputError(f"{place} is not valid Python: {error}") from None


def _run_file(code: UserCode) -> dict[str, Any]:
    """Its folders come last on the path, so they cannot hide an installed package."""
    for folder in import_folders(code.path):
        if folder not in sys.path:
            sys.path.append(folder)
            added_folders.append(folder)
    for module, path in code.imports.items():
        first = PathFinder.find_spec(module) if "." not in module else None
        if first and first.origin and Path(first.origin).resolve() != path:
            raise InputError(
                f"{code.path} would import {first.origin} in place of {path}; rename one of them"
            )
    return runpy.run_path(str(code.path))
