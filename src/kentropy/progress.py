"""Progress bars on standard error, for work that turns out to take long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

_DELAY_SECONDS = 1.5
_shown: ContextVar[bool | None] = ContextVar("shown", default=None)


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    """Force bars on or off. Otherwise they appear only when standard error is a terminal."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def track(label: str | None, total: float) -> Iterator[Callable[[float], object]]:
    """Yield a function to call with each amount of work done, out of `total`. No label, no bar."""
    shown = _shown.get()
    if label is None or not (sys.stderr is not None and sys.stderr.isatty() if shown is None else shown):
        yield lambda amount: None
        return
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with _bar_class()(desc=label, total=total, delay=_DELAY_SECONDS, leave=False, bar_format=layout) as bar:
        yield bar.update


@cache
def _bar_class() -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        """With a lock of its own, since tqdm's would fix multiprocessing's start method."""

    Bar.set_lock(threading.RLock())
    return Bar
