"""How the steps of a diverse selection keep to a time limit. Work is in rough nanoseconds of one core."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kentropy.runtime.threads import OutOfTimeError, interruptible
from kentropy.solvers.diversity import tuning
from kentropy.solvers.effort import Effort


def has_time_for(work: float, effort: Effort) -> bool:
    """Whether to begin a step that cannot be interrupted."""
    return work <= tuning.BRIEF_WORK + 1e9 * effort.seconds_left()


@contextmanager
def until_deadline(work: float, effort: Effort) -> Iterator[None]:
    """Leave the block when time runs out, unless its work is brief."""
    with suppress(OutOfTimeError), interruptible(lambda: work > tuning.BRIEF_WORK and effort.out_of_time()):
        yield
