"""Means over seeds, with their intervals."""

from typing import Any

import pandas as pd
from scipy.special import stdtrit


def mean_and_interval(groups: Any, name: str, prefix: str) -> pd.DataFrame:
    """Each group's mean and its 95% Student t interval, which is blank for one seed."""
    mean, reach = groups.mean(), stdtrit(groups.count() - 1, 0.975) * groups.sem()
    return pd.DataFrame({name: mean, f"{prefix}low": mean - reach, f"{prefix}high": mean + reach})
