"""Laplace typicality on the line in O(M log M): the kernel factorises, so two sweeps carry every sum."""

import math

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map


def log_typicality_on_line(targets: Floats, sources: Floats, weights: Floats, scale: float) -> Floats:
    """log τ at each target, for positive weights that sum to 1."""
    source_order = np.argsort(sources)
    order = source_order if targets is sources else np.argsort(targets)
    targets, sources, weights = targets[order], sources[source_order], weights[source_order]
    sweeps = [
        (targets, sources, weights, True),
        (-targets[::-1], -sources[::-1], weights[::-1].copy(), False),
    ]
    left, right = parallel_map(lambda sweep: _sweep(*sweep, scale), sweeps)
    complement = left[1] + right[1][::-1]
    ordered = np.logaddexp(left[0], right[0][::-1])
    np.log1p(-complement, out=ordered, where=complement < 0.5)
    logs = np.empty_like(ordered)
    logs[order] = ordered
    return logs


@jit
def _sweep(
    targets: Floats, sources: Floats, weights: Floats, inclusive: bool, scale: float
) -> tuple[Floats, Floats]:
    """log Σ w K and Σ w (1 - K) over the sources to the left of each target, both sorted."""
    logs, complements = np.empty(len(targets)), np.empty(len(targets))
    near = far = 0.0
    passed, position = 0, min(targets[0], sources[0])
    for index in range(len(targets)):
        target = targets[index]
        while passed < len(sources) and (
            sources[passed] < target or (inclusive and sources[passed] == target)
        ):
            step = (sources[passed] - position) / scale
            # Subtracting what fades keeps millions of small steps from compounding one rounding error.
            faded = -near * math.expm1(-step)
            near = (near - faded if step < 1 else near * math.exp(-step)) + weights[passed]
            far += faded
            position = sources[passed]
            passed += 1
        step = (target - position) / scale
        logs[index] = np.log(near) - step
        complements[index] = far - near * math.expm1(-step)
    return logs, complements
