"""Gathers the reference measurements into tables."""

import pandas as pd

from kentropy.studies.references import concavity, default_scales, essay, identities
from kentropy.studies.witnesses import tabulate


def run() -> dict[str, pd.DataFrame]:
    return {
        "reference_scores": tabulate(identities.measure()),
        "reference_essay": essay.measure(),
        "reference_concavity": tabulate(concavity.measure()),
        "reference_stars": concavity.stars(),
        "reference_scales": tabulate(default_scales.measure()),
    }
