"""Every selection method by name, behind one signature: `(X, n, *, kernel, seed) -> Selection`.

Importing this module is cheap; a method's code loads when it is first called.
"""

import hashlib
import inspect
import runpy
import sys
from collections.abc import Callable
from importlib import import_module, util
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kentropy.errors import InputError
from kentropy.sources import source_hash

if TYPE_CHECKING:
    from kentropy.selection import Selection

Method = Callable[..., "Selection"]

# Imported by name, so that editing a baseline does not change the source hash of every module that uses this.
_BASELINES = "kentropy.baselines.selections"
_HOMES = {"diverse": "kentropy.diversity.api", "coreset": "kentropy.coresets.api"} | dict.fromkeys(
    ["random", "farthest_point", "k_medoids", "herding", "dpp", "dpp_greedy", "kde", "kde_in_sample"],
    _BASELINES,
)


def _built_in(module: str, function: str) -> Method:
    def method(X: Any, n: int, *, kernel: Any = None, seed: int = 0) -> "Selection":
        return getattr(import_module(module), function)(X, n, kernel=kernel, seed=seed)

    method.__name__ = function
    return method


METHODS: dict[str, Method] = {name: _built_in(home, name) for name, home in _HOMES.items()}


def get_method(name: str) -> Method:
    """A built-in method, or the user's own, named as `module:function` or `file.py:function`.

    The user's function is called as `function(X, n, kernel=..., seed=...)`, the kernel having a scale. It
    returns row numbers, a pair of row numbers and weights, or a `Selection`.
    """
    if name in METHODS:
        return METHODS[name]
    place, function_name = _split(name)
    function = _load(place).get(function_name)
    if not callable(function):
        raise InputError(f"method {name!r}: {place} has no function called {function_name!r}")
    try:
        inspect.signature(function).bind(None, 1, kernel=None, seed=0)
    except TypeError as error:
        raise InputError(f"method {name!r} must take (X, n, *, kernel, seed): {error}") from None

    def method(X: Any, n: int, *, kernel: Any = None, seed: int = 0) -> "Selection":
        return import_module(_BASELINES).run_users_function(function, name, X, n, kernel, seed)

    return method


def method_hash(name: str) -> str:
    """A hash of the method's source, which changes when it is edited. Also checks that the name is known."""
    if name in _HOMES:
        return source_hash(_HOMES[name])
    source = _source_file(_split(name)[0]).read_bytes()
    return hashlib.sha256(source + source_hash(_BASELINES).encode()).hexdigest()


def _split(name: str) -> tuple[str, str]:
    place, _, function = name.rpartition(":")
    if not place or not function.isidentifier():
        raise InputError(
            f"unknown method {name!r}: choose from {', '.join(METHODS)}, "
            "or name your own as module:function or file.py:function"
        )
    return place, function


def _source_file(place: str) -> Path:
    """A module that is not installed is looked for in the working folder."""
    path = _installed(place) or Path(
        place if place.lower().endswith(".py") else f"{place.replace('.', '/')}.py"
    )
    path = path.expanduser().resolve()
    if not path.is_file():
        raise InputError(
            f"cannot find the method's code: {place} is not installed, and {path} does not exist"
        )
    return path


def _installed(place: str) -> Path | None:
    try:
        found = None if place.lower().endswith(".py") else util.find_spec(place)
    except ImportError:
        return None
    return Path(found.origin) if found and found.has_location and found.origin else None


def _load(place: str) -> dict[str, Any]:
    """The names that the module or file defines."""
    if _installed(place):
        return vars(import_module(place))
    path = _source_file(place)
    # It may import its neighbours, as a script may; being last, they cannot hide an installed package.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        return runpy.run_path(str(path))
    except SyntaxError as error:
        raise InputError(f"{place} is not valid Python: {error}") from None
