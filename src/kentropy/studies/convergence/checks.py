"""D_K from the normal distribution, by Simpson's rule between the atoms, and the slopes fitted to it."""

from typing import Any

import numpy as np
from scipy.stats import linregress, norm

from kentropy.audit.cells import Near, check_table, grouped
from kentropy.audit.evidence import Checks, Evidence, bounded, check_each, interval
from kentropy.audit.folder import Row, Table
from kentropy.runtime.arrays import Floats

_LARGEST = 8192


def _ratio(x: Floats, atoms: Floats, weights: Floats) -> Floats:
    """τ_p / τ_q. The atoms are sorted, so those on each side of x are one running sum."""
    left = np.append(0, np.cumsum(weights * np.exp(atoms)))
    right = np.append(np.cumsum((weights * np.exp(-atoms))[::-1])[::-1], 0)
    at = np.searchsorted(atoms, x)
    normal = np.exp(0.5) * (np.exp(-x) * norm.cdf(x, 1) + np.exp(x) * norm.sf(x, -1))
    return normal / (np.exp(-x) * left[at] + np.exp(x) * right[at])


def _run(row: Row) -> dict[str, Any]:
    m, n = bounded(row["m"], _LARGEST), bounded(row["n"], _LARGEST)
    sample = np.random.default_rng([int(row["draw"]), m]).standard_normal(m)
    atoms, weights = sample[:n], np.full(n, 1 / n)
    if row["method"] == "coreset":
        atoms, weights = (
            sample[np.array(row["indices"].split(), int)][:n],
            np.array(row["masses"].split(), float),
        )
    elif row["method"] == "random, cell masses":
        atoms = np.sort(atoms)
        weights = np.histogram(sample, [-99, *(atoms[1:] + atoms[:-1]) / 2, 99])[0] / m
    atoms, weights = np.sort(atoms), weights[np.argsort(atoms)]
    ends = np.union1d(np.linspace(-10, 10, 2001), atoms)
    at_ends, between = (
        norm.pdf(x) * np.log(_ratio(x, atoms, weights)) for x in (ends, (ends[1:] + ends[:-1]) / 2)
    )
    mean = np.diff(ends) @ (at_ends[:-1] + 4 * between + at_ends[1:]) / 6
    return {"divergence": Near(1 + mean - weights @ _ratio(atoms, atoms, weights), 1e-6, 1e-10)}


def _runs(table: Table, evidence: Evidence) -> None:
    check_each(_run, "m n draw indices masses", table, evidence)


def _rates(table: Table, evidence: Evidence) -> None:
    def slope(rows: list[Row]) -> float:
        used = [
            row for row in rows if row["m"] == row["n"] or (int(row["m"]) == _LARGEST and int(row["n"]) > 2)
        ]
        return linregress(*np.log([[float(row[key]) for row in used] for key in ("n", "divergence")])).slope

    expected = [
        {"method": method}
        | dict(
            zip(("rate", "low", "high"), interval([*map(slope, grouped(rows, "draw").values())]), strict=True)
        )
        for (method,), rows in grouped(evidence.folder.table("convergence").rows, "method").items()
    ]
    check_table(table, ["method"], expected, evidence.ledger)


CHECKS: Checks = {"convergence": _runs, "convergence_rates": _rates}
