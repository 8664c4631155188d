"""The method, seed and time limit that a caller asks for."""

import math
import time
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from kentropy.runtime.errors import InputError

METHODS = ("auto", "exact", "search", "fast")


@dataclass(frozen=True)
class Effort:
    """How hard a search works. It counts its work, and looks at the clock only if the user set a limit."""

    fast: bool
    seed: int
    deadline: float = math.inf

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline


def read_effort(method: Any, seed: Any, time_limit: Any) -> Effort:
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
    if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) > 0):
        raise InputError(f"time_limit must be a positive number of seconds, not {time_limit!r}")
    return Effort(method == "fast", int(seed), time.monotonic() + float(time_limit or math.inf))
