"""The method, seed and time limit that a caller asks for."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import OutOfTimeError, interruptible

METHODS = ("auto", "exact", "search", "fast")


@dataclass(frozen=True)
class Effort:
    """How hard a search works. It counts its work, and looks at the clock only if the user set a limit."""

    fast: bool
    seed: int
    deadline: float = math.inf
    grace: float = 0.5  # seconds after the deadline in which work that has begun may finish

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    @contextmanager
    def while_time_lasts(self) -> Iterator[None]:
        """A block that is left quietly, at the next piece of its work, once the grace is over."""
        with suppress(OutOfTimeError), interruptible(lambda: time.monotonic() > self.deadline + self.grace):
            yield

    def share(self, part: float) -> Self:
        """For a stage that is due to end after `part` of the time left. It is abandoned no sooner."""
        if self.deadline == math.inf:
            return self
        spared = (1 - part) * self.seconds_left()
        return replace(self, deadline=self.deadline - spared, grace=self.grace + spared)


UNHURRIED = Effort(fast=False, seed=0)


def read_effort(method: Any, seed: Any, time_limit: Any) -> Effort:
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
    if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) > 0):
        raise InputError(f"time_limit must be a positive number of seconds, not {time_limit!r}")
    return Effort(method == "fast", int(seed), time.monotonic() + float(time_limit or math.inf))
