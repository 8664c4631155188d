"""Every selection method by name, behind one signature: `(X, n, *, kernel, seed) -> Selection`.

Importing this module is cheap; a method's code loads when it is first called.
"""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from kentropy.runtime.combinations import as_text
from kentropy.runtime.errors import InputError
from kentropy.runtime.method_specs import method_specs
from kentropy.runtime.sources import source_files, source_hash
from kentropy.runtime.user_code.finding import find_code
from kentropy.runtime.user_code.loading import load_function

if TYPE_CHECKING:
    from kentropy.api.selection import Selection

Method = Callable[..., "Selection"]
# A method as a config gives it, with one value for each option. `method_specs` names the keys.
Spec = Mapping[str, Any]

# Imported by name, so that editing a baseline does not change the source hash of every module that uses this.
_BASELINES = "kentropy.api.baselines"
_HOMES = {"diverse": "kentropy.api.diverse", "coreset": "kentropy.api.coreset"} | dict.fromkeys(
    [
        "random",
        "farthest_point",
        "k_medoids",
        "herding",
        "support_points",
        "dpp",
        "dpp_greedy",
        "kde",
        "kde_in_sample",
    ],
    _BASELINES,
)
_SOLVERS = ("auto", "exact", "search", "fast")
OPTIONS: dict[str, dict[str, tuple[Any, ...]]] = {
    "diverse": {"method": _SOLVERS},
    "coreset": {"method": _SOLVERS, "purpose": ("summary", "prototypes"), "equal_weights": (False, True)},
}


def _built_in(module: str, function: str, **options: Any) -> Method:
    def method(X: Any, n: int, *, kernel: Any = None, seed: int = 0) -> "Selection":
        select = partial(getattr(import_module(module), function), X, n, seed=seed, **options)
        if "purpose" not in options or kernel is None or kernel.scale is None:
            return select(kernel=kernel)
        # A purpose chooses the scale, so a given one would silence it. That one scores the rows.
        chosen = select(kernel=kernel.with_scale(None))
        return type(chosen).of(X, chosen.indices, chosen.weights, kernel)

    method.__name__ = function
    return method


METHODS: dict[str, Method] = {name: _built_in(home, name) for name, home in _HOMES.items()}


def expand_methods(entries: Iterable[str | Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """As `method_specs`, and the options are checked."""
    specs = method_specs(entries)
    for spec in specs.values():
        _check_options(*_name_and_options(spec))
    return specs


def _check_options(use: str, options: Mapping[str, Any]) -> None:
    known = OPTIONS.get(use, {})
    for key, value in options.items():
        if key in ("X", "n", "kernel", "seed"):
            raise InputError(f"{key} is set by the grid, and cannot be an option of {use}")
        if use in _HOMES and key not in known:
            raise InputError(f"{use} has no option {key!r}; it takes {', '.join(known) or 'none'}")
        if use in _HOMES and value not in known[key]:
            raise InputError(f"{key} of {use} is one of {', '.join(map(as_text, known[key]))}, not {value!r}")


def get_method(method: str | Spec) -> Method:
    """A built-in method, or the user's own, named as `module:function` or `file.py:function`.

    The user's function is called as `function(X, n, kernel=..., seed=..., **options)`, the kernel having a
    scale. It returns row numbers, a pair of row numbers and weights, or a `Selection`. It raises `InputError`
    to decline an input.
    """
    name, options = _name_and_options(method)
    if name in METHODS:
        return _built_in(_HOMES[name], name, **options) if options else METHODS[name]
    _place(name)
    function = load_function(name)
    try:
        inspect.signature(function).bind(None, 1, kernel=None, seed=0, **options)
    except TypeError as error:
        wanted = ", ".join(["X, n, *, kernel, seed", *options])
        raise InputError(f"method {name!r} must take ({wanted}): {error}") from None
    run = import_module(_BASELINES).run_users_function

    def select(X: Any, n: int, *, kernel: Any = None, seed: int = 0) -> "Selection":
        return run(partial(function, **options), name, X, n, kernel, seed)

    return select


def _name_and_options(method: str | Spec) -> tuple[str, Mapping[str, Any]]:
    return (method, {}) if isinstance(method, str) else (method["use"], method.get("options", {}))


class MethodCode(NamedTuple):
    """A hash that changes with the method's code, and the SHA-256 of the files that went into it."""

    hash: str
    library_files: dict[str, str]
    user_files: dict[str, str]


def method_code(method: str | Spec) -> MethodCode:
    """Also checks that the name is known. The hash covers the options, and not the label."""
    name, options = _name_and_options(method)
    if name in _HOMES:
        content, home, files = [source_hash(_HOMES[name], readers=False)], _HOMES[name], {}
    else:
        code = find_code(_place(name))
        content, home, files = [*code.content(), source_hash(_BASELINES)], _BASELINES, code.files()
    identity = json.dumps([content, name.rpartition(":")[2], options], sort_keys=True)
    return MethodCode(hashlib.sha256(identity.encode()).hexdigest(), source_files(home), files)


def method_hash(method: str | Spec) -> str:
    return method_code(method).hash


def _place(name: str) -> str:
    place, _, function = name.rpartition(":")
    if not place or not function.isidentifier():
        raise InputError(
            f"unknown method {name!r}: choose from {', '.join(METHODS)}, "
            "or name your own as module:function or file.py:function"
        )
    return place
