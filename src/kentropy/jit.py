"""The one way to compile a function, and the cache of compiled code.

numba's own cache goes stale when a helper in another file changes, fails at import in a read-only install,
and shares an index file between processes. Here an entry is one file, named by a hash of everything that
went into it and written atomically, so any number of jobs and installs can share the folder.
"""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from kentropy.atomic import atomic_path
from kentropy.sources import source_hash

# Lets a loop's sum run in vector lanes. Infinities and NaN keep their meaning.
VECTOR_SUMS = {"reassoc", "contract", "nsz"}
# Left unset, fastmath would be inherited from whichever caller happened to be compiled first.
_DEFAULTS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "fastmath": False}


def cache_folder() -> Path:
    """Where compiled code is kept: `KENTROPY_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("KENTROPY_CACHE_DIR") or platformdirs.user_cache_dir("kentropy"))


class _ContentCache(NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _entry(self, signature: Any, codegen: Any) -> Path:
        module, name = self._function.__module__, self._function.__qualname__
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        key = repr((module, source_hash(module), tuple(map(str, signature)), codegen.magic_tuple(), versions))
        return cache_folder() / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = pickle.loads(self._entry(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        # Compiled code needs the runtime alone. `context.refresh()` would load the compiler and SciPy.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return
        *parts, environments = compiled._reduce()
        # Code reads only an environment's constants, but loading one imports its module, and so SciPy.
        needed = [
            one for one in environments if one.consts or not one.globals["__name__"].startswith("numba.np.")
        ]
        # A full or read-only disk costs a compilation next time, not the result.
        with contextlib.suppress(OSError), atomic_path(self._entry(signature, compiled.codegen)) as path:
            path.write_bytes(dumps((*parts, needed)))


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached, releasing the GIL so that `kentropy.threads` can run it in parallel."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**(_DEFAULTS | options))(function)
        dispatcher._cache = _ContentCache(function)
        return dispatcher

    return compile_lazily if function is None else compile_lazily(function)
