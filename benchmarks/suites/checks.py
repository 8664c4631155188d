"""The pullback kernel, the search for a violation of concavity, and the typical-set test."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

import kentropy as ke
from benchmarks.harness import Row, command, peak_mb, python, timed
from benchmarks.inputs import CASES, clusters, half_median

_FOREST_SCRIPT = """
import sys, pandas
from sklearn.ensemble import IsolationForest
table = pandas.read_csv(sys.argv[1])
table[IsolationForest(contamination=0.1, random_state=0, n_jobs=-1).fit_predict(table) < 0].to_csv(sys.stdout)
"""


def run() -> Iterator[Row]:
    for part in (_pullback, _properness, _typical_set, _typical_command, _pipeline):
        yield from part()


def _pullback() -> Iterator[Row]:
    for case in ("small", "medium"):
        size, dimension, n = CASES[case]
        rows = clusters(size, dimension)
        kernel, image = ke.Laplace(half_median(rows)), np.sinh(rows)
        ours = timed(partial(ke.coreset, image, n, kernel=ke.Pullback(kernel, np.arcsinh)), repeats=3)
        plain = timed(partial(ke.coreset, rows, n, kernel=kernel), repeats=3, warm=False)
        same = np.array_equal(ours.result.indices, plain.result.indices)
        yield Row(
            "coreset with a pullback kernel",
            "Python",
            case,
            ours.seconds,
            baseline="the wrapped kernel on the original rows",
            baseline_seconds=plain.seconds,
            quality="the same rows" if same else "other rows",
            quality_met=same,
        )


def _random_pairs(rows: np.ndarray, kernel: ke.Kernel) -> float:
    """The lowest D_K of 10,000 random pairs of sparse distributions on at most 256 of the rows."""
    random = np.random.default_rng(0)
    matrix = kernel(random.permutation(rows)[:256])
    p, q = random.dirichlet(np.full(len(matrix), 0.1), (2, 10_000))
    ratios = (p @ matrix) / (q @ matrix)
    return float((p * np.log(ratios) + q * (1 - ratios)).sum(axis=1).min())


def _properness() -> Iterator[Row]:
    for size, dimension, family in ((100, 2, ke.Gaussian), (20_000, 100, ke.Laplace)):
        rows = np.random.default_rng(1).normal(size=(size, dimension))
        rows[size // 2] = 0
        kernel = family(half_median(rows[:500]) / 2)
        search = partial(ke.find_concavity_violation, rows, kernel=kernel)
        ours, theirs = timed(search), timed(partial(_random_pairs, rows, kernel), repeats=3)
        found = f"{ours.result.divergence:.2g}" if ours.result else "none"
        yield Row(
            "search for a violation of concavity",
            "Python",
            f"{size:,} × {dimension}, {family.__name__}",
            ours.seconds,
            peak_mb(search),
            baseline="10,000 random pairs in NumPy",
            target=2,
            baseline_seconds=theirs.seconds,
            quality=f"lowest D_K {found} against {theirs.result:.2g}",
            quality_met=ours.result is not None,
        )


def _with_outliers(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Clustered rows, in a fiftieth of which two cells come from other rows."""
    rows, random = clusters(size, 10, seed=5), np.random.default_rng(5)
    odd = random.random(size) < 0.02
    rows[odd, :2] = random.permutation(rows)[odd, :2]
    return rows, odd


def _typical_set() -> Iterator[Row]:
    for size in (2_000, 200_000):
        rows, odd = _with_outliers(size)

        def forest(rows: np.ndarray = rows) -> np.ndarray:
            return -IsolationForest(random_state=0).fit(rows).score_samples(rows)

        theirs = timed(forest, repeats=3)
        for model in ("mixture", "flow"):

            def test(rows: np.ndarray = rows, model: str = model) -> np.ndarray:
                return ke.TypicalSet.fit(rows, model=model).atypicality(rows)

            ours = timed(test, repeats=3)
            scores = roc_auc_score(odd, ours.result), roc_auc_score(odd, theirs.result)
            yield Row(
                f"typical-set test, {model}",
                "Python",
                f"{size:,} × 10",
                ours.seconds,
                peak_mb(test),
                baseline="scikit-learn IsolationForest",
                baseline_seconds=theirs.seconds,
                target=2,
                quality="AUROC {:.3f} against {:.3f}".format(*scores),
                quality_met=scores[0] >= scores[1],
            )


def _typical_command() -> Iterator[Row]:
    for size in (2_000, 200_000):
        rows, odd = _with_outliers(size)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rows.csv")
            np.savetxt(path, rows, "%.5f", ",", header=",".join("abcdefghij"), comments="")
            ours, theirs = command(["typical", path]), python(["-c", _FOREST_SCRIPT, path])
        caught = [
            odd[[int(line.partition(",")[0]) for line in done.output.splitlines()[1:]]].sum() / odd.sum()
            for done in (ours, theirs)
        ]
        yield Row(
            "kentropy typical",
            "command",
            f"{size:,} × 10 CSV",
            ours.seconds,
            ours.peak_mb,
            baseline="pandas and IsolationForest",
            target=2,
            baseline_seconds=theirs.seconds,
            quality="flags {:.0%} of the odd rows against {:.0%}, each flagging a tenth".format(*caught),
            quality_met=caught[0] >= caught[1],
        )


def _pipeline() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        done = command(["run", "--cores", "2", "tabulate_references"], folder=Path(folder))
    yield Row("reference values for the claims", "pipeline", "fixed inputs", done.seconds, done.peak_mb)
