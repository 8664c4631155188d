"""What the audit recomputes of this study's tables."""

from typing import Any

import numpy as np

from kentropy.audit.cells import Near, check_row, check_table, grouped, number
from kentropy.audit.evidence import Checks, Evidence, interval
from kentropy.audit.folder import Table
from kentropy.audit.scores import Data

_MATCHED = 1e-7


def _shortfall(table: Table, evidence: Evidence) -> None:
    """The smallest problems go first, since brute force may run out of its allowance."""
    subsamples: dict[tuple[str, str], Data] = {}
    for position, row in sorted(enumerate(table.rows), key=lambda item: int(item[1]["n"])):
        exact, score = number(row["exact_score"]), number(row["score"])
        relative = 0.0 if score == exact else np.float64(score - exact) / abs(exact)
        expected: dict[str, Any] = {"shortfall": score - exact, "relative_shortfall": relative}
        # The problems on the line are drawn by the study, and are beyond brute force.
        sample = None if row["job"] == "line" else evidence.samples.get(row["dataset"])
        if sample is not None:
            expected["scale"] = scale = float(row["grid_scale"]) * sample.description["default_scale"]
        if sample is not None and sample.data is not None and row["exhaustive"] == "True":
            if (key := (row["dataset"], row["rows"])) not in subsamples:
                order = np.random.default_rng(0).permutation(len(sample.data))
                subsamples[key] = sample.data.take(np.sort(order[: int(row["rows"])]))
            data, n = subsamples[key], int(row["n"])
            best = evidence.prover.best(data, row["job"], n, scale) if n < len(data.distinct) else None
            if best is not None and row["job"] == "diverse":
                expected["exact_score"] = Near(best, 1e-8)
            elif best is not None:
                expected["exact_score"] = Near(best - data.entropy(scale), 0, 1e-8 * abs(best) + 1e-13)
        check_row(table, position, expected, evidence.ledger)


def _shortfall_summary(table: Table, evidence: Evidence) -> None:
    keys, rows = ("job", "method", "grid_scale", "n"), []
    proved = [row for row in evidence.folder.table("shortfall").rows if row["exhaustive"] == "True"]
    for key, runs in grouped(proved, *keys).items():
        values = [float(run["relative_shortfall"]) for run in runs if run["relative_shortfall"]]
        rows.append(
            dict(zip(keys, key, strict=True))
            | {"runs": len(runs), "matched": sum(value <= _MATCHED for value in values)}
            | {"mean_relative_shortfall": Near(interval(values)[0], 1e-9, 1e-15)}
            | {"worst_relative_shortfall": max(values, default=None)}
        )
    check_table(table, keys, rows, evidence.ledger)


CHECKS: Checks = {
    "shortfall": _shortfall,
    "shortfall_summary": _shortfall_summary,
}
