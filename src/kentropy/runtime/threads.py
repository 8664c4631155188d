"""Runs jitted work on several threads, with results that do not depend on how many.

Callers cut work into pieces by its size alone and merge the results in order. Python threads, unlike
numba's OpenMP ones, survive `fork` and let Ctrl-C through between pieces.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from queue import SimpleQueue
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from kentropy.progress import track

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class _BlasHold:
    """Keeps a process-wide BLAS on one thread from the start of the first call to the end of the last.

    A limit must be lifted by the thread that set it, and calls end in any order, so a thread is kept for it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: dict[object, ThreadpoolController] = {}
        self._requests: SimpleQueue[tuple[ThreadpoolController, threading.Event] | None] = SimpleQueue()
        self._keeper: threading.Thread | None = None

    @contextmanager
    def during(self, controller: ThreadpoolController) -> Iterator[None]:
        call = object()
        try:
            with self._lock:
                is_held, self._calls[call] = controller in self._calls.values(), controller
                if self._keeper is None:
                    self._keeper = threading.Thread(target=self._keep, name="kentropy-blas", daemon=True)
                    self._keeper.start()
                if not is_held:
                    self._requests.put((controller, held := threading.Event()))
                    held.wait()
            yield
        finally:
            with self._lock:
                self._calls.pop(call, None)
                if self._keeper and not self._calls:
                    keeper, self._keeper = self._keeper, None
                    self._requests.put(None)
                    keeper.join()

    def _keep(self) -> None:
        with ExitStack() as limits:
            for controller, held in iter(self._requests.get, None):
                limits.enter_context(controller.limit(limits=1))
                held.set()


_local, _blas_hold = threading.local(), _BlasHold()
_out_of_time: ContextVar[Callable[[], bool] | None] = ContextVar("out_of_time", default=None)


def thread_count() -> int:
    """Follows `numba.set_num_threads` and `NUMBA_NUM_THREADS`. Work inside a piece gets one thread."""
    import numba

    if getattr(_local, "busy", False):
        return 1
    try:
        numba.threading_layer()
    except ValueError:
        # Nobody has set a count. Asking for it would start numba's threads and fix multiprocessing's method.
        return numba.config.NUMBA_NUM_THREADS
    return numba.get_num_threads()


def spans(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(total)`."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


class OutOfTimeError(Exception):
    """Raised by `parallel_map` within `interruptible`, for the caller of that to catch."""


@contextmanager
def interruptible(out_of_time: Callable[[], bool]) -> Iterator[None]:
    """Within this, `parallel_map` asks before each piece whether to give up."""
    token = _out_of_time.set(out_of_time)
    try:
        yield
    finally:
        _out_of_time.reset(token)


def parallel_map(
    work: Callable[[Piece], Result], pieces: Sequence[Piece], label: str | None = None, threaded: bool = True
) -> list[Result]:
    """`[work(piece) for piece in pieces]`, with a progress bar called `label` if it takes long."""
    results: dict[int, Result] = {}
    queue = enumerate(pieces)
    failed, out_of_time = threading.Event(), _out_of_time.get()
    helper_count = min(thread_count(), len(pieces)) - 1 if threaded else 0

    def drain() -> None:
        was_busy, _local.busy = getattr(_local, "busy", False), True
        try:
            for position, piece in queue:
                if failed.is_set():
                    break
                if out_of_time and out_of_time():
                    raise OutOfTimeError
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
    # Some builds have a count for each thread, which only the caller's own limit reaches.
    with _blas_hold.during(_blas(scipy)), _blas(scipy).limit(limits=1):
        yield


@cache
def _blas(scipy: bool) -> ThreadpoolController:
    import_module("scipy.linalg" if scipy else "numpy")
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    import numba

    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="kentropy")


def _forget_other_threads() -> None:
    global _blas_hold
    _pool.cache_clear()
    _blas_hold = _BlasHold()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)
