"""Intervals over seeds, paired differences, and counts of wins and losses."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kentropy.studies.comparison.measures import CELL, MEASURES, OURS
from kentropy.studies.intervals import mean_and_interval

_ENTRY = ["measure", "method", "weights"]
# Scores this close, relatively, are tied: the solvers fit weights no more finely.
_TIED = 1e-6
_TABLES = ("comparison_intervals", "comparison_summary", "comparison_losses")


def run(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    intervals = _intervals(tables["comparison"])
    contests = intervals[intervals.outcome.notna() & ~intervals.method.isin(OURS)]
    rounded = {name: _rounded(intervals[name]) for name in intervals.select_dtypes(float) if name not in CELL}
    return dict(
        zip(_TABLES, (intervals.assign(**rounded), _summary(contests), _losses(contests)), strict=True)
    )


def _intervals(runs: pd.DataFrame) -> pd.DataFrame:
    """`lead` is how far our method is ahead of this one on the same seed, so a negative lead is a loss."""
    long = runs.melt([*CELL, "seed", "method", "weights"], list(MEASURES), "measure").dropna(subset="value")
    long = long.astype({"value": float}).join(
        pd.DataFrame(MEASURES.values(), index=list(MEASURES)), on="measure"
    )
    long = long[long.weighted | (long.weights == "own")]
    keys = [*CELL, "seed", "measure"]
    ours = (
        long[(long.method == long.ours) & (long.weights == "own")].set_index(keys).value.rename("our_value")
    )
    long = long.join(ours, on=keys)
    long["lead"] = (long.sign * (long.value.rsub(long.our_value))).mask(long.value == long.our_value, 0.0)
    groups = long.groupby([*CELL, *_ENTRY], sort=False)
    table = pd.concat(
        [
            groups.size().rename("seeds"),
            mean_and_interval(groups.value, "mean", ""),
            mean_and_interval(groups.lead, "lead", "lead_"),
        ],
        axis=1,
    ).reset_index()
    margin = (_TIED * table["mean"].abs()).where(np.isfinite(table["mean"]), 0.0) + 1e-14
    outcomes = {
        "clear win": table.lead_low > margin,
        "clear loss": table.lead_high < -margin,
        "win": table.lead > margin,
        "loss": table.lead < -margin,
        "tie": table.lead.notna(),
    }
    outcome = pd.Series(np.select(list(outcomes.values()), list(outcomes), ""), dtype=object)
    itself = table.method == table.measure.map({name: measure.ours for name, measure in MEASURES.items()})
    return table.assign(outcome=outcome.mask(itself | (outcome == "")))


def _summary(contests: pd.DataFrame) -> pd.DataFrame:
    """Our record against each baseline, on each measure, over all cells."""
    return pd.DataFrame(
        {
            "measure": measure,
            "ours": MEASURES[measure].ours,
            "method": method,
            "weights": weights,
            "cells": len(cells),
            "wins": cells.outcome.str.endswith("win").sum(),
            "ties": (cells.outcome == "tie").sum(),
            "losses": cells.outcome.str.endswith("loss").sum(),
            "clear_wins": (cells.outcome == "clear win").sum(),
            "clear_losses": (cells.outcome == "clear loss").sum(),
        }
        for measure in MEASURES
        for (method, weights), cells in contests[contests.measure == measure].groupby(_ENTRY[1:], sort=False)
    )


def _losses(contests: pd.DataFrame) -> pd.DataFrame:
    """For each measure, the cells in which any baseline is ahead of us, who is best there, and where."""
    records = []
    for name, measure in MEASURES.items():
        entries = contests[contests.measure == name].sort_values("lead", kind="stable")
        strongest = entries.drop_duplicates(CELL)
        lost = strongest[strongest.outcome.str.endswith("loss")]
        clearly_lost = entries[entries.outcome == "clear loss"].drop_duplicates(CELL)
        records.append(
            {"measure": name, "ours": measure.ours, "cells": len(strongest), "lost": len(lost)}
            | {
                "clearly_lost": len(clearly_lost),
                "lost_to": _tally(lost.method),
                "lost_on": _tally(lost.dataset),
            }
        )
    return pd.DataFrame([record for record in records if record["cells"]], columns=list(records[0]))


def _tally(names: pd.Series) -> str:
    counts = names.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return ", ".join(f"{name} ({count})" for name, count in counts.items())


def _rounded(values: pd.Series) -> pd.Series:
    return values.map("{:.6g}".format).astype(float)
