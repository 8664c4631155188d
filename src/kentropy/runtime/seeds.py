"""A caller's seed as a source of random numbers."""

from typing import Any

import numpy as np

from kentropy.runtime.errors import InputError


def seeded(seed: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}") from None
