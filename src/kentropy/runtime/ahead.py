"""While a job compiles its first functions, a second process compiles its last ones into the cache.

numba compiles on one thread at a time, so only a process can use another core. The job never waits for it:
what is not in the cache when the job needs it, the job compiles itself.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from kentropy.runtime.compiled import cache_folder
from kentropy.runtime.threads import thread_count

# A compiled function, and arguments of the types that it will be called with.
Call = tuple[Any, tuple[Any, ...]]

_started: set[str] = set()


class _Starter(event.Listener):
    """numba sends `numba:compile` only when the cache did not have the function."""

    def __init__(self, job: str, ending: ExitStack) -> None:
        self._job, self._ending, self._cores = job, ending, thread_count()

    def on_start(self, compilation: event.Event) -> None:
        is_ours = compilation.data["dispatcher"].py_func.__module__.startswith("kentropy.")
        if is_ours and self._cores > 1 and self._job not in _started:
            _started.add(self._job)
            with suppress(OSError):
                self._start()

    def on_end(self, _: event.Event) -> None:
        pass

    def _start(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)
        # A program that embeds Python names itself as the executable.
        is_python = Path(sys.executable or "").name.lower().startswith("python")
        if not (is_python and os.access(cache_folder(), os.W_OK)):
            return
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kentropy.solvers.first_calls", self._job],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._ending.enter_context(process)
        self._ending.callback(process.kill)


@contextmanager
def compiling_ahead(job: str) -> Iterator[None]:
    """Start the second process if anything has to be compiled, and end it on leaving. Also a decorator."""
    with ExitStack() as ending, event.install_listener("numba:compile", _Starter(job, ending)):
        yield


def compile_calls(calls: Iterable[Call]) -> None:
    """The second process. Its input closes when the first one ends, even if that is killed."""
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    gc.disable()
    for function, arguments in calls:
        function.compile(signature_of(arguments))
    os._exit(0)


def signature_of(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(numba.typeof, arguments))
