"""Runs jitted work on several threads, with results that do not depend on how many.

Callers cut work into pieces by its size alone and merge the results in order. Python threads, unlike
numba's OpenMP ones, survive `fork` and let Ctrl-C through between pieces.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

from kentropy.progress import track

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_local = threading.local()


def thread_count() -> int:
    """Follows `numba.set_num_threads` and `NUMBA_NUM_THREADS`. Work inside a piece gets one thread."""
    return 1 if getattr(_local, "busy", False) else numba.get_num_threads()


def spans(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(total)`."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def parallel_map(
    work: Callable[[Piece], Result], pieces: Sequence[Piece], label: str | None = None, threaded: bool = True
) -> list[Result]:
    """`[work(piece) for piece in pieces]`, with a progress bar called `label` if it takes long."""
    results: dict[int, Result] = {}
    queue = enumerate(pieces)
    failed = threading.Event()
    helper_count = min(thread_count(), len(pieces)) - 1 if threaded else 0

    def drain() -> None:
        was_busy, _local.busy = getattr(_local, "busy", False), True
        try:
            for position, piece in queue:
                if failed.is_set():
                    break
                results[position] = work(piece)
                advance(1)
        except BaseException:
            failed.set()
            raise
        finally:
            _local.busy = was_busy

    with track(label, len(pieces)) as advance:
        helpers = [_pool().submit(drain) for _ in range(helper_count)]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[position] for position in range(len(pieces))]


@contextmanager
def serial_blas(scipy: bool = True) -> Iterator[None]:
    """Hold BLAS to one thread, since its rounding changes with the count. Also works as a decorator.

    SciPy ships a BLAS of its own, which must be loaded to be found. Work that needs only NumPy's skips that.
    """
    with _blas(scipy).limit(limits=1):
        yield


@cache
def _blas(scipy: bool) -> ThreadpoolController:
    import_module("scipy.linalg" if scipy else "numpy")
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="kentropy")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
