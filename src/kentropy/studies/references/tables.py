"""Gathers the reference measurements into tables."""

import pandas as pd

from kentropy.studies.references import Measurements, concavity, default_scales, essay, identities


def run() -> dict[str, pd.DataFrame]:
    return {
        "reference_scores": _tabulate(identities.measure()),
        "reference_essay": essay.measure(),
        "reference_concavity": _tabulate(concavity.measure()),
        "reference_stars": concavity.stars(),
        "reference_scales": _tabulate(default_scales.measure()),
    }


def _tabulate(measurements: Measurements) -> pd.DataFrame:
    return pd.DataFrame([(name, float(value)) for name, value in measurements], columns=["quantity", "value"])
