"""Means over draws, a ranking in each cell, and the reference's record over all cells."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from kentropy.runtime.arrays import Floats
from kentropy.studies.comparison.inference import Pairs, first_least, means_and_intervals, spread, tuned
from kentropy.studies.comparison.measures import CELL, ENTRANT, RUN, Measure, measures_in

Record = dict[str, Any]

_MEAN = ["draws", "mean", "low", "high"]
_INTERVALS = ["measure", *ENTRANT, "grid_scale", *_MEAN]
_RANKING = ["measure", "setting", "rank", *ENTRANT, "grid_scale", *_MEAN, "p_against_best", "verdict"]
_RANKING += ["reference", "lead", "lead_low", "lead_high", "effect_size", "p_value", "p_adjusted", "outcome"]
_CONTEST = ["measure", "setting", "reference"]
_SUMMARY = [*_CONTEST, *ENTRANT, "cells", "wins", "losses", "lead_percent", "low", "high"]
_LOSSES = [*_CONTEST, "cells", "lost", "lost_to", "lost_on"]
# Stands for a blank grid_scale while grouping, and sorts first.
_DEFAULT = 0.0


def run(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    runs = tables["comparison"]
    measures = measures_in(runs.columns)
    swept = [name for name in runs if name not in {*CELL, *ENTRANT, *RUN, *measures}]
    runs = runs.assign(
        axes=runs["axes"].astype(object).fillna(""), grid_scale=runs.grid_scale.fillna(_DEFAULT)
    )
    intervals, ranking = [], []
    for key, cell in _without_repeats(runs).groupby(CELL, sort=False):
        reference, scores = cell.reference.iloc[0], _by_draw(cell, list(measures))
        for name, measure in measures.items():
            place = dict(zip(CELL, key, strict=True)) | {"measure": name}
            found = scores[name][np.isfinite(scores[name]).all(axis=1)]
            found = found[measure.weighted | (found.index.get_level_values("weights") == "own")]
            entries = found.index.to_frame().to_dict("records")
            intervals += [place | a | b for a, b in zip(entries, _means(found.to_numpy()), strict=True)]
            against = measure.reference if pd.isna(reference) else reference
            ranking += [place | row for row in _rankings(found, measure, against)]
    described = runs.drop_duplicates(["family", "axes", "method"])[["family", "axes", "method", *swept]]

    def laid_out(records: list[Record], columns: list[str]) -> pd.DataFrame:
        table = pd.DataFrame(records, columns=[*CELL, *columns])
        table["grid_scale"] = table.grid_scale.mask(table.grid_scale == _DEFAULT)
        if len(table):
            table = table.merge(described.convert_dtypes(), how="left", on=["family", "axes", "method"])
        return table.reindex(columns=["family", "axes", *swept, "n", *columns])

    contests = _contests(ranking)
    return {
        "comparison_intervals": laid_out(intervals, _INTERVALS),
        "comparison_ranking": laid_out(ranking, _RANKING),
        "comparison_summary": pd.DataFrame(_summary(contests), columns=_SUMMARY),
        "comparison_losses": pd.DataFrame(_losses(contests), columns=_LOSSES),
    }


def _without_repeats(runs: pd.DataFrame) -> pd.DataFrame:
    """A method that makes its default selection at every ℓ, as a user's may, keeps only the default."""
    chosen = runs.indices.map(str) + "/" + runs.masses.map(str)
    kinds = chosen.groupby([runs[key] for key in ("dataset", "n", "seed", *ENTRANT)]).transform("nunique")
    heeds_scale = (kinds > 1).groupby([runs[key] for key in ("family", "axes", "method")]).transform("any")
    return runs[heeds_scale | (runs.grid_scale == _DEFAULT)]


def _by_draw(cell: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """Seeds are averaged within a draw, since they say nothing of other samples. A blank blanks the mean."""
    keys = [*ENTRANT, "grid_scale"]
    means = cell.fillna(dict.fromkeys(measures, np.inf)).groupby([*keys, "draw"])[measures].mean()
    return means.astype(float).unstack("draw").reindex(pd.MultiIndex.from_frame(cell[keys].drop_duplicates()))


def _means(values: Floats) -> list[Record]:
    figures = means_and_intervals(values, spread(values, np.abs(values).mean(axis=1)))
    return [dict(zip(_MEAN, (values.shape[1], *row), strict=True)) for row in zip(*figures, strict=True)]


def _rankings(scores: pd.DataFrame, measure: Measure, reference: str) -> Iterator[Record]:
    """Each entrant appears once at its default, and once at its best ℓ if there are three draws."""
    settings: dict[tuple[str, str], dict[float, Floats]] = {}
    for (method, weights, scale), losses in zip(scores.index, -measure.sign * scores.to_numpy(), strict=True):
        settings.setdefault((method, weights), {})[scale] = losses
    fields = {"default": {(*key, _DEFAULT): by[_DEFAULT] for key, by in settings.items() if _DEFAULT in by}}
    for key, by_scale in settings.items() if scores.shape[1] > 2 else ():
        losses = np.array(list(by_scale.values()))
        best = list(by_scale)[int(first_least(losses.mean(axis=1)))]
        fields.setdefault("tuned", {})[*key, best] = tuned(losses)
    for setting, field in fields.items():
        if field:
            rows = _ranked(list(field), np.array(list(field.values())), measure.sign, reference)
            yield from ({"setting": setting} | row for row in sorted(rows, key=lambda row: row["rank"]))


def _ranked(
    entrants: list[tuple[str, str, float]], losses: Floats, sign: int, reference: str
) -> Iterator[Record]:
    pairs, is_tested = Pairs(losses), losses.shape[1] > 1
    ranks = 1 + pairs.is_ahead.sum(axis=0)
    first = int(ranks.argmin())
    is_clear = np.count_nonzero(~pairs.is_significant[first]) == 1
    ours = next((at for at, entrant in enumerate(entrants) if entrant[:2] == (reference, "own")), None)
    for at, (entrant, mean) in enumerate(zip(entrants, _means(-sign * losses), strict=True)):
        verdict = "worse" if pairs.is_significant[first, at] else "best" if is_clear else "contender"
        row: Record = (
            dict(zip((*ENTRANT, "grid_scale"), entrant, strict=True)) | mean | {"reference": reference}
        )
        row |= {"rank": ranks[at], "p_against_best": pairs.p_adjusted[first, at]}
        row["verdict"] = verdict if is_tested else "untested"
        if ours is not None and ours != at:
            row |= {
                "lead": pairs.lead[ours, at],
                "lead_low": pairs.low[ours, at],
                "lead_high": pairs.high[ours, at],
            }
            for name in ("effect_size", "p_value", "p_adjusted", "percentages"):
                row[name] = getattr(pairs, name)[ours, at]
            outcome = "win" if row["lead"] > 0 else "loss"
            row["outcome"] = outcome if pairs.is_significant[ours, at] else "undecided"
        yield row


def _contests(ranking: list[Record]) -> pd.DataFrame:
    """The reference against each other entrant. Cells with one draw count only if no cell has more."""
    table = pd.DataFrame(ranking, columns=[*CELL, *_RANKING, "percentages"]).dropna(subset="outcome")
    return table[(table.draws > 1) | (table.draws.max() == 1)]


def _summary(contests: pd.DataFrame) -> Iterator[Record]:
    """Cells share draws, so each draw's leads are averaged over the cells, and the interval is over draws."""
    for key, cells in contests.groupby([*_CONTEST, *ENTRANT], sort=False):
        leads = np.mean([each[: cells.draws.min()] for each in cells.percentages], axis=0)
        figures = map(float, means_and_intervals(leads, spread(leads, np.array(100.0))))
        record = (len(cells), (cells.outcome == "win").sum(), (cells.outcome == "loss").sum())
        yield dict(zip(_SUMMARY, (*key, *record, *figures), strict=True))


def _losses(contests: pd.DataFrame) -> Iterator[Record]:
    """The cells in which some entrant is significantly ahead of the reference, and who leads there."""
    for key, entries in contests.groupby(_CONTEST, sort=False):
        lost = entries[entries.outcome == "loss"].drop_duplicates(CELL)
        record = (len(entries.drop_duplicates(CELL)), len(lost), _tally(lost.method), _tally(lost.family))
        yield dict(zip(_LOSSES, (*key, *record), strict=True))


def _tally(names: pd.Series) -> str:
    counts = sorted(Counter(map(str, names)).items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{name} ({count})" for name, count in counts)
