"""The typical-set test with fitted densities: on digits against corrupted digits, and on each data set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

from kentropy.datasets.samples import Sample
from kentropy.runtime.arrays import Floats
from kentropy.typical_sets.band import TypicalSet
from kentropy.typical_sets.fitting import MOST_COLUMNS

_TEST_DIGITS = 400
_FEWEST_ROWS = 60


def run(
    models: Sequence[str], seeds: int, most_rows: int, samples: Sequence[Sample]
) -> dict[str, pd.DataFrame]:
    rates, detections, bands = [], [], []
    for seed in range(seeds):
        fitted, inputs = _digits(np.random.default_rng(seed))
        for model in models:
            typical = TypicalSet.fit(fitted, model=model, seed=seed)
            for name, rows in inputs.items():
                place = {"model": model, "seed": seed, "inputs": name}
                detections.append(place | _detection(typical, inputs["digits"], rows))
                if seed == 0:
                    band = {"lower": typical.lower, "upper": typical.upper}
                    rates.append(pd.DataFrame(place | band | {"rate": typical.rates(rows)}))
    for sample in (sample for sample in samples if sample.axes["draw"] == 0):
        points = sample.points
        if points is not None and len(points) >= _FEWEST_ROWS and points.shape[1] <= MOST_COLUMNS:
            rows = points[np.random.default_rng(0).permutation(len(points))[:most_rows]]
            bands += [
                {"dataset": sample.name, "model": model} | _band(TypicalSet.fit(rows, model=model))
                for model in models
            ]
    runs = pd.DataFrame(detections)
    return {
        "typical_digits": runs,
        "typical_digits_summary": _summary(runs),
        "typical_digits_rates": pd.concat(rates),
        "typical_bands": pd.DataFrame(bands),
    }


def _digits(random: np.random.Generator) -> tuple[Floats, dict[str, Floats]]:
    """Digits to fit, and sets of test images. All have whole grey levels, spread by uniform noise."""
    test, fitted = np.split(random.permutation(load_digits().images), [_TEST_DIGITS])
    inputs = {
        "digits": test,
        "noise": random.integers(17, size=test.shape),
        "transposed": test.transpose(0, 2, 1),
        "blurred": gaussian_filter(test, (0, 0.7, 0.7)),
        "dimmed": test / 2,
        "averaged": (test + fitted.mean(axis=0)) / 2,
    }

    def spread(images: Floats) -> Floats:
        return (images.round() + random.random(images.shape)).reshape(len(images), -1)

    return spread(fitted), {name: spread(images) for name, images in inputs.items()}


def _detection(typical: TypicalSet, digits: Floats, others: Floats) -> dict[str, float]:
    rows = np.vstack([digits, others])
    is_other = np.arange(len(rows)) >= len(digits)
    verdicts = typical.verdicts(others)
    return {
        "likelihood_auroc": roc_auc_score(is_other, typical.rates(rows)),
        "typicality_auroc": roc_auc_score(is_other, typical.atypicality(rows)),
        "too_likely": np.mean(verdicts == "too likely"),
        "too_unlikely": np.mean(verdicts == "too unlikely"),
    }


def _summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.drop(columns="seed").groupby(["model", "inputs"], sort=False).mean().reset_index()


def _band(typical: TypicalSet) -> dict[str, float]:
    names = ("dimension", "lower", "median", "upper", "epsilon", "spread", "concentrated")
    return {"held_out": len(typical.held_out_rates)} | {name: getattr(typical, name) for name in names}
