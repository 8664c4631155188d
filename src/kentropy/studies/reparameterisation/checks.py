"""What the audit recomputes of this study's tables."""

from functools import partial
from typing import Any

import numpy as np

from kentropy.audit.evidence import Checks, check_each
from kentropy.audit.folder import Row


def _entropy_shift(row: Row) -> dict[str, Any]:
    """E log |f′(X)| for X from N(0.5, 1), by the trapezium rule."""
    x = np.linspace(-11.5, 12.5, 241)
    slopes = {"affine": np.full_like(x, 3), "exponential": np.exp(x), "logistic": 0.25 / np.cosh(x / 2) ** 2}
    shift = np.average(np.log(slopes[row["map"]]), weights=np.exp(-((x - 0.5) ** 2) / 2))
    error = float(row["shift"]) - float(row["mean_log_jacobian"])
    return {"shift": shift, "mean_log_jacobian": shift, "error": error}


CHECKS: Checks = {
    "reparameterisation_entropy": partial(check_each, _entropy_shift, ""),
}
