"""Every selection method by name, behind one signature: `(X, n, *, kernel, seed) -> Selection`.

Importing this module is cheap; a method's code loads when it is first called.
"""

import hashlib
import inspect
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from kentropy.runtime.errors import InputError
from kentropy.runtime.sources import source_files, source_hash
from kentropy.runtime.user_code.finding import find_code
from kentropy.runtime.user_code.loading import load_function

if TYPE_CHECKING:
    from kentropy.api.selection import Selection

Method = Callable[..., "Selection"]

# Imported by name, so that editing a baseline does not change the source hash of every module that uses this.
_BASELINES = "kentropy.api.baselines"
_HOMES = {"diverse": "kentropy.api.diverse", "coreset": "kentropy.api.coreset"} | dict.fromkeys(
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
    returns row numbers, a pair of row numbers and weights, or a `Selection`. It raises `InputError` to
    decline an input.
    """
    if name in METHODS:
        return METHODS[name]
    _place(name)
    function = load_function(name)
    try:
        inspect.signature(function).bind(None, 1, kernel=None, seed=0)
    except TypeError as error:
        raise InputError(f"method {name!r} must take (X, n, *, kernel, seed): {error}") from None

    def method(X: Any, n: int, *, kernel: Any = None, seed: int = 0) -> "Selection":
        return import_module(_BASELINES).run_users_function(function, name, X, n, kernel, seed)

    return method


class MethodCode(NamedTuple):
    """A hash that changes with the method's code, and the SHA-256 of the files that went into it."""

    hash: str
    library_files: dict[str, str]
    user_files: dict[str, str]


def method_code(name: str) -> MethodCode:
    """Also checks that the name is known."""
    if name in _HOMES:
        return MethodCode(source_hash(_HOMES[name], readers=False), source_files(_HOMES[name]), {})
    code = find_code(_place(name))
    content = "\n".join([*code.content(), source_hash(_BASELINES)])
    return MethodCode(hashlib.sha256(content.encode()).hexdigest(), source_files(_BASELINES), code.files())


def method_hash(name: str) -> str:
    return method_code(name).hash


def _place(name: str) -> str:
    place, _, function = name.rpartition(":")
    if not place or not function.isidentifier():
        raise InputError(
            f"unknown method {name!r}: choose from {', '.join(METHODS)}, "
            "or name your own as module:function or file.py:function"
        )
    return place
