"""The three tables that summarise the comparison."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from kentropy.audit.cells import Near, check_table, grouped, number
from kentropy.audit.evidence import Checks, Evidence, interval
from kentropy.audit.folder import Table


class Measure(NamedTuple):
    ours: str
    sign: int
    weighted: bool


MEASURES = {
    **dict.fromkeys(("entropy", "closest_pair"), Measure("diverse", 1, weighted=False)),
    "coverage_radius": Measure("diverse", -1, weighted=False),
    **dict.fromkeys(("held_out_log_likelihood", "accuracy"), Measure("coreset", 1, weighted=True)),
    **dict.fromkeys(
        ("divergence", "held_out_divergence", "mmd", "energy_distance", "wasserstein"),
        Measure("coreset", -1, weighted=True),
    ),
}
OURS, CELL = ("diverse", "coreset"), ("dataset", "grid_scale", "n")
_ENTRY = ("measure", "method", "weights")
_TIED = 1e-6


def _contests(evidence: Evidence) -> Iterator[dict[str, Any]]:
    """For each cell, measure and entrant, the mean over seeds and our lead on the same seeds."""
    for cell, rows in grouped(evidence.folder.table("comparison").rows, *CELL).items():
        entrants = grouped(rows, "method", "weights")
        for name, measure in MEASURES.items():
            ours = {row["seed"]: number(row[name]) for row in entrants.get((measure.ours, "own"), [])}
            for (method, weights), runs in entrants.items():
                pairs = [(ours.get(row["seed"], math.nan), float(row[name])) for row in runs if row[name]]
                if pairs and (measure.weighted or weights == "own"):
                    leads = [0.0 if a == b else measure.sign * (a - b) for a, b in pairs]
                    figures = *interval([value for _, value in pairs]), *interval(leads)
                    entry = dict(zip((*CELL, *_ENTRY), (*cell, name, method, weights), strict=True))
                    entry |= zip(
                        ("mean", "low", "high", "lead", "lead_low", "lead_high"), figures, strict=True
                    )
                    yield entry | {
                        "seeds": len(pairs),
                        "outcome": "" if method == measure.ours else _outcome(entry),
                    }


def _outcome(entry: dict[str, Any]) -> str:
    margin = (_TIED * abs(entry["mean"]) if math.isfinite(entry["mean"]) else 0.0) + 1e-14
    if entry["lead_low"] > margin or entry["lead_high"] < -margin:
        return "clear win" if entry["lead"] > 0 else "clear loss"
    if abs(entry["lead"]) > margin:
        return "win" if entry["lead"] > 0 else "loss"
    return "" if math.isnan(entry["lead"]) else "tie"


def _against_baselines(evidence: Evidence) -> list[dict[str, Any]]:
    return [entry for entry in _contests(evidence) if entry["outcome"] and entry["method"] not in OURS]


def _intervals(table: Table, evidence: Evidence) -> None:
    def to_six_digits(entry: dict[str, Any]) -> dict[str, Any]:
        noise = 1e-12 * max(
            (abs(entry[key]) for key in ("mean", "lead") if math.isfinite(entry[key])), default=0
        )
        return {key: Near(v, 6e-6, noise + 1e-15) if isinstance(v, float) else v for key, v in entry.items()}

    rows = (
        to_six_digits(entry) | {"grid_scale": float(entry["grid_scale"])} for entry in _contests(evidence)
    )
    check_table(table, (*CELL, *_ENTRY), rows, evidence.ledger)


def _summary(table: Table, evidence: Evidence) -> None:
    rows = []
    for key, entries in grouped(_against_baselines(evidence), *_ENTRY).items():
        count = Counter(entry["outcome"] for entry in entries)
        rows.append(
            dict(zip(_ENTRY, key, strict=True))
            | {"ours": MEASURES[key[0]].ours, "cells": len(entries), "ties": count["tie"]}
            | {"wins": count["win"] + count["clear win"], "losses": count["loss"] + count["clear loss"]}
            | {"clear_wins": count["clear win"], "clear_losses": count["clear loss"]}
        )
    check_table(table, _ENTRY, rows, evidence.ledger)


def _losses(table: Table, evidence: Evidence) -> None:
    def tally(entries: list[dict[str, Any]], key: str) -> str:
        counts = sorted(
            Counter(entry[key] for entry in entries).items(), key=lambda item: (-item[1], item[0])
        )
        return ", ".join(f"{name} ({count})" for name, count in counts)

    rows = []
    for (name,), entries in grouped(_against_baselines(evidence), "measure").items():
        cells = grouped(entries, *CELL).values()
        strongest = [sorted(cell, key=lambda entry: entry["lead"]) for cell in cells]
        lost = [cell for cell in strongest if cell[0]["outcome"].endswith("loss")]
        row = {"measure": name, "ours": MEASURES[name].ours, "cells": len(cells), "lost": len(lost)}
        row["clearly_lost"] = sum(any(entry["outcome"] == "clear loss" for entry in cell) for cell in cells)
        row["lost_on"] = tally([cell[0] for cell in lost], "dataset")
        # Where two baselines lead by the same amount, rounding decides which one is named.
        if any(
            len(cell) > 1
            and math.isclose(cell[0]["lead"], cell[1]["lead"], rel_tol=1e-9)
            and cell[0]["method"] != cell[1]["method"]
            for cell in lost
        ):
            evidence.ledger.skip(table.file, "lost_to, where baselines tie for the lead", name)
        else:
            row["lost_to"] = tally([cell[0] for cell in lost], "method")
        rows.append(row)
    check_table(table, ["measure"], rows, evidence.ledger)


CHECKS: Checks = {
    "comparison_intervals": _intervals,
    "comparison_summary": _summary,
    "comparison_losses": _losses,
}
