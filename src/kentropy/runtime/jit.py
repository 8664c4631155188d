"""The one way to compile a function, and how compiled code is stored.

numba's own cache goes stale when a helper in another file changes, fails at import in a read-only install,
and shares an index file between processes. Ours takes its place through classes that numba does not
publish, so if they ever change, the code is compiled afresh and the result is the same.
"""

import hashlib
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np

from kentropy.runtime.compiled import read_entry, write_entry
from kentropy.runtime.compiler import RolledCompiler, SparingCompiler
from kentropy.runtime.sources import is_unedited, source_hash

# Lets a loop's sum run in vector lanes. Infinities and NaN keep their meaning.
VECTOR_SUMS = {"reassoc", "contract", "nsz"}
# Left unset, fastmath would be inherited from whichever caller happened to be compiled first.
_DEFAULTS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "fastmath": False}
# For a function that only compiled code calls, and that neither makes nor returns an array.
INNER: dict[str, Any] = {"no_cpython_wrapper": True, "allocates": False}


class _ContentCache:
    """What a numba dispatcher asks of its cache."""

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__qualname__

    def _entry(self, signature: Any, codegen: Any) -> str | None:
        """A name that covers all that goes into the code, or None if the source on disk has moved on."""
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        types = tuple(map(str, signature))
        key = repr((self._module, source_hash(self._module), types, codegen.magic_tuple(), versions))
        name = f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
        return name if is_unedited(self._module) else None

    def load_overload(self, signature: Any, context: Any) -> Any:
        with _optional():
            from numba.core.compiler import CompileResult
            from numba.core.runtime import rtsys

            if (entry := self._entry(signature, context.codegen())) and (stored := read_entry(entry)):
                # The code needs the runtime alone. `context.refresh()` would load the compiler and SciPy.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(stored))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with _optional():
            from numba.core.serialize import dumps

            entry = self._entry(signature, compiled.codegen)
            if entry is None or compiled.library.has_dynamic_globals:
                return
            *parts, environments = compiled._reduce()
            # Code reads only an environment's constants, but loading one imports its module, and so SciPy.
            needed = [
                one
                for one in environments
                if one.consts or not one.globals["__name__"].startswith("numba.np.")
            ]
            write_entry(entry, dumps((*parts, needed)))

    def flush(self) -> None:
        """An entry is named by its content, so none is ever out of date."""


@contextmanager
def _optional() -> Iterator[None]:
    """A fault in the cache costs a compilation, not the result."""
    try:
        yield
    except Exception as error:
        warnings.warn(f"kentropy cannot use its cache of compiled code: {error!r}", stacklevel=1)


def jit(
    function: Callable[..., Any] | None = None, allocates: bool = True, unrolls: bool = True, **options: Any
) -> Any:
    """`numba.njit`, cached, releasing the GIL so that `kentropy.runtime.threads` can run it in parallel.

    A function that neither makes nor returns an array compiles sooner with `allocates=False`, and one that is
    no quicker for LLVM's unrolling of its loops, with `unrolls=False`.
    """
    options |= {"_nrt": allocates, "pipeline_class": SparingCompiler if unrolls else RolledCompiler}

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**(_DEFAULTS | options))(function)
        dispatcher._cache = _ContentCache(function)
        return dispatcher

    return compile_lazily if function is None else compile_lazily(function)
