"""How much a proof may cost. Work is counted, in rough nanoseconds of one core, rather than timed."""

import math
import time

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.solvers.problems import Problem

AUTOMATIC_WORK = 6e8
HOPELESS_WORK = 3600e9


class Allowance:
    """The work and the time left to one call of `prove`."""

    def __init__(self, automatic: bool, time_limit: float | None) -> None:
        self.automatic = automatic
        self.spent = 0.0
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._last_work = 2 * AUTOMATIC_WORK if automatic else math.inf

    def stop_at(self, work: float) -> None:
        """End a proof whose cost cannot be estimated after this much work, unless a time limit ends it."""
        if self._deadline == math.inf:
            self._last_work = min(self._last_work, work)

    @property
    def most_work(self) -> float:
        """A proof that is expected to cost more is not attempted."""
        if self.automatic:
            return AUTOMATIC_WORK
        return HOPELESS_WORK if self._deadline == math.inf else math.inf

    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def used_up(self) -> bool:
        return self.out_of_time() or self.spent > self._last_work

    def decline(self, problem: Problem, most_rows: float = math.inf) -> None:
        """Pass over a proof that costs too much, which is an error if the user asked for nothing less."""
        if self.automatic or self._deadline < math.inf:
            return
        size, digits = len(problem.space), log_subsets(problem) / math.log(10)
        cause = f"about 10^{digits:.0f} subsets" if size <= most_rows else f"the limit is {most_rows:,} rows"
        raise InputError(
            f"proving the best {problem.n} of {size:,} distinct rows is out of reach ({cause}): use method "
            "'search' or 'auto', or set a time limit to get the best selection found and its gap"
        )


def log_choose(total: int, count: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(count + 1) - math.lgamma(total - count + 1)


def log_subsets(problem: Problem) -> float:
    """The log of the number of subsets that hold the kept rows and meet the quotas."""
    needs = problem.open_quotas()
    free = np.bincount(problem.groups, minlength=len(needs)) - (problem.quotas - needs)
    return sum(map(log_choose, free.tolist(), needs.tolist()))
