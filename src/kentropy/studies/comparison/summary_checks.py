"""The tables that summarise the comparison, one pair of entrants at a time."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import stdtr

from kentropy.audit.cells import Near, accept_settings, check_table, grouped, number
from kentropy.audit.evidence import Checks, Evidence, interval
from kentropy.audit.folder import Row, Table
from kentropy.runtime.arrays import Floats
from kentropy.studies.comparison.measures import CELL, ENTRANT, LEVEL, RUN, TIED, Measure, measures_in

Record = dict[str, Any]
Scores = dict[tuple[str, str], dict[str, Floats]]
_CONTEST = ("measure", "setting", "reference")


def swept_columns(runs: Table) -> list[str]:
    return [name for name in runs.columns if name not in {*CELL, *ENTRANT, *RUN, *measures_in(runs.columns)}]


def _scores(evidence: Evidence) -> Iterator[tuple[Record, Measure, Scores]]:
    """For each cell and measure: by entrant and ℓ, the mean over seeds in each draw."""
    runs = evidence.folder.table("comparison")
    heeding = {
        (rows[0]["family"], rows[0]["axes"], rows[0]["method"])
        for rows in grouped(runs.rows, "dataset", "n", "seed", *ENTRANT).values()
        if len({(row["indices"], row["masses"]) for row in rows}) > 1
    }
    kept = [
        row
        for row in runs.rows
        if not row["grid_scale"] or (row["family"], row["axes"], row["method"]) in heeding
    ]
    for key, rows in grouped(kept, *CELL).items():
        draws = sorted({row["draw"] for row in rows}, key=int)
        entries = {
            entry: grouped(own, "draw") for entry, own in grouped(rows, *ENTRANT, "grid_scale").items()
        }
        for name, measure in measures_in(runs.columns).items():
            scores: Scores = {}
            for (method, weights, scale), by_draw in entries.items():
                values = np.array([_mean(by_draw.get((draw,), []), name) for draw in draws])
                if np.isfinite(values).all() and (measure.weighted or weights == "own"):
                    scores.setdefault((method, weights), {})[scale] = values
            place = dict(zip(CELL, key, strict=True)) | {"measure": name}
            yield place | {"reference": rows[0]["reference"] or measure.reference}, measure, scores


def _mean(rows: list[Row], column: str) -> float:
    return sum(number(row[column]) for row in rows) / len(rows) if rows else math.nan


def _varies(values: Floats, size: float) -> bool:
    return len(values) > 1 and values.std(ddof=1) > TIED * size


def _interval(values: Floats, size: float, *names: str) -> Record:
    figures = interval(values.tolist()) if _varies(values, size) else (values.mean(), math.nan, math.nan)
    return {
        name: Near(value, 1e-9, 1e-11 * size + 1e-300) for name, value in zip(names, figures, strict=True)
    }


def _described(values: Floats) -> Record:
    return {"draws": len(values)} | _interval(values, np.abs(values).mean(), "mean", "low", "high")


def _best(by_scale: dict[str, Floats], sign: int, before: int | None = None) -> str:
    means = {scale: -sign * values[:before].mean() for scale, values in by_scale.items()}
    least = min(means.values())
    return next(scale for scale, mean in means.items() if mean <= least + TIED * abs(least))


def _adjusted(p_values: dict[Any, float]) -> dict[Any, float]:
    """Benjamini and Hochberg's step-up, in which a pair without a test counts as p = 1."""
    adjusted, least = dict(p_values), 1.0
    tested = sorted((pair for pair, p in p_values.items() if p == p), key=p_values.__getitem__)
    for rank, pair in reversed(list(enumerate(tested, start=1))):
        adjusted[pair] = least = min(least, p_values[pair] * len(p_values) / rank)
    return adjusted


def _ranked(field: dict[Any, Floats], sign: int, reference: str) -> Iterator[tuple[Any, Record]]:
    sizes = {entrant: np.abs(values).mean() for entrant, values in field.items()}
    means, draws = (
        {entrant: sign * values.mean() for entrant, values in field.items()},
        len(next(iter(field.values()))),
    )

    def contrast(one: Any, other: Any) -> tuple[Floats, float, float]:
        leads, size = sign * (field[one] - field[other]), max(sizes[one], sizes[other])
        leads = leads * (np.abs(leads).max() > TIED * size)
        return leads, size, leads.mean() / leads.std(ddof=1) if _varies(leads, size) else math.nan

    raw = {
        frozenset(pair): 2 * stdtr(draws - 1, -abs(contrast(*pair)[2]) * draws**0.5)
        for pair in combinations(field, 2)
    }
    adjusted = _adjusted(raw) | {frozenset([entrant]): math.nan for entrant in field}
    ranks = {
        one: 1 + sum(means[other] - means[one] > TIED * max(sizes[one], sizes[other]) for other in field)
        for one in field
    }
    first, ours = min(field, key=ranks.__getitem__), (reference, "own")
    worse = {entrant for entrant in field if adjusted[frozenset([first, entrant])] < LEVEL}
    for entrant, values in field.items():
        verdict = "worse" if entrant in worse else "best" if len(worse) == len(field) - 1 else "contender"
        row = _described(values) | {
            "rank": int(ranks[entrant]),
            "verdict": verdict if draws > 1 else "untested",
        }
        row |= {"p_against_best": Near(adjusted[frozenset([first, entrant])], 1e-6), "outcome": ""}
        if ours in field and entrant != ours:
            (leads, size, effect), pair = contrast(ours, entrant), frozenset([ours, entrant])
            row |= _interval(leads, size, "lead", "lead_low", "lead_high") | {
                "effect_size": Near(effect, 1e-7, 1e-9)
            }
            row |= {"p_value": Near(raw[pair], 1e-6), "p_adjusted": Near(adjusted[pair], 1e-6)}
            row["outcome"] = ("win" if effect > 0 else "loss") if adjusted[pair] < LEVEL else "undecided"
            row["percentages"] = np.nan_to_num(200 * leads / (np.abs(values) + np.abs(field[ours])))
        yield entrant, row


def _ranking_rows(evidence: Evidence) -> Iterator[Record]:
    for place, measure, scores in _scores(evidence):
        fields = {
            "default": {entrant: by_scale[""] for entrant, by_scale in scores.items() if "" in by_scale}
        }
        for entrant, by_scale in scores.items():
            if (draws := len(next(iter(by_scale.values())))) > 2:
                chosen = [by_scale[_best(by_scale, measure.sign, draw)][draw] for draw in range(1, draws)]
                fields.setdefault("tuned", {})[entrant] = np.array(chosen)
        for setting, field in fields.items():
            for entrant, row in _ranked(field, measure.sign, place["reference"]) if field else ():
                scale = _best(scores[entrant], measure.sign) if setting == "tuned" else ""
                yield (
                    place
                    | row
                    | dict(zip(ENTRANT, entrant, strict=True))
                    | {"setting": setting, "grid_scale": number(scale)}
                )


def _compare(table: Table, keys: list[str], rows: Any, evidence: Evidence) -> None:
    accept_settings(table, *swept_columns(evidence.folder.table("comparison")))
    shown = ({name: value for name, value in row.items() if name in table.columns} for row in rows)
    check_table(table, keys, shown, evidence.ledger)


def _intervals(table: Table, evidence: Evidence) -> None:
    rows = (
        place
        | {"method": method, "weights": weights, "grid_scale": float(scale) if scale else ""}
        | _described(values)
        for place, _, scores in _scores(evidence)
        for (method, weights), by_scale in scores.items()
        for scale, values in by_scale.items()
    )
    _compare(table, [*CELL, "measure", *ENTRANT, "grid_scale"], rows, evidence)


def _ranking(table: Table, evidence: Evidence) -> None:
    _compare(table, [*CELL, "measure", "setting", *ENTRANT], _ranking_rows(evidence), evidence)


def _counted(rows: Any) -> list[Any]:
    contests = [row for row in rows if row["outcome"]]
    return [row for row in contests if int(row["draws"]) > 1] or contests


def _summary(table: Table, evidence: Evidence) -> None:
    rows = []
    for key, cells in grouped(_counted(_ranking_rows(evidence)), *_CONTEST, *ENTRANT).items():
        outcomes = Counter(cell["outcome"] for cell in cells)
        leads = np.array(
            [np.mean(each) for each in zip(*(cell["percentages"] for cell in cells), strict=False)]
        )
        row = dict(zip((*_CONTEST, *ENTRANT), key, strict=True)) | _interval(
            leads, 100, "lead_percent", "low", "high"
        )
        rows.append(row | {"cells": len(cells), "wins": outcomes["win"], "losses": outcomes["loss"]})
    check_table(table, (*_CONTEST, *ENTRANT), rows, evidence.ledger)


def _losses(table: Table, evidence: Evidence) -> None:
    """From the stored ranking, which has its own check."""

    def tally(rows: list[Row], key: str) -> str:
        counts = Counter(sorted(row[key] for row in rows)).most_common()
        return ", ".join(f"{name} ({count})" for name, count in counts)

    rows = []
    for key, entries in grouped(
        _counted(evidence.folder.table("comparison_ranking").rows), *_CONTEST
    ).items():
        beaten = grouped((row for row in entries if row["outcome"] == "loss"), *CELL).values()
        lost = [min(cell, key=lambda row: int(row["rank"])) for cell in beaten]
        row = dict(zip(_CONTEST, key, strict=True)) | {
            "cells": len(grouped(entries, *CELL)),
            "lost": len(lost),
        }
        rows.append(row | {"lost_to": tally(lost, "method"), "lost_on": tally(lost, "family")})
    check_table(table, _CONTEST, rows, evidence.ledger)


CHECKS: Checks = {
    "comparison_intervals": _intervals,
    "comparison_ranking": _ranking,
    "comparison_summary": _summary,
    "comparison_losses": _losses,
}
