"""A run's results in a few sentences, for the head of the report and the end of the console."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

Row = dict[str, str]

_NAMED_METHODS = 3
# Each of the grid's scores, the words for its best value, and the sign that makes the best the least.
_GRID_SCORES = (("effective_count", "Highest effective count", -1), ("divergence", "Lowest divergence", 1))


def findings(results: Path, most_measures: int | None = None) -> list[str]:
    """They quote the stored tables that there are, and nothing is computed but counts."""
    ranking = _rows(results, "comparison_ranking")
    measured = [*_of_ranking(ranking)] or _of_grid(_rows(results, "grid_summary"))
    return [*islice(measured, most_measures), *_of_shards(results), *_of_claims(_rows(results, "claims"))]


def _rows(results: Path, table: str) -> list[Row]:
    if not (path := results / "tables" / f"{table}.csv").is_file():
        return []
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def _grouped(rows: Sequence[Row], *keys: str) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return list(groups.values())


def _firsts(rows: Sequence[Row], column: str, sign: int = 1) -> set[str]:
    """The methods with the least value, which may tie."""
    values = {row["method"]: sign * float(row[column]) for row in rows if row[column]}
    best = min(values.values(), default=0)
    return {method for method, value in values.items() if value <= best + 1e-9 * abs(best)}


def _of_ranking(rows: Sequence[Row]) -> Iterator[str]:
    """At each method's default setting and with its own weights, which is what a user of it gets."""
    as_used = [row for row in rows if (row["setting"], row["weights"]) == ("default", "own")]
    for ranked in _grouped(as_used, "measure"):
        firsts = [_firsts(case, "rank") for case in _grouped(ranked, "family", "axes", "n")]
        if all(row["verdict"] == "untested" for row in ranked):
            certainty = "One draw cannot test a lead."
        else:
            clear = Counter(row["method"] for row in ranked if row["verdict"] == "best").most_common()
            leads = ", ".join(f"{method} in {count:,}" for method, count in clear) or "none"
            certainty = f"Significantly ahead of all others: {leads}."
        yield f"Best {ranked[0]['measure']}: {_tally(firsts, 'data set and N')}. {certainty}"


def _of_grid(rows: Sequence[Row]) -> Iterator[str]:
    for score, words, sign in _GRID_SCORES:
        firsts = [_firsts(case, score, sign) for case in _grouped(rows, "dataset", "grid_scale", "n")]
        if any(firsts):
            yield f"{words}: {_tally(firsts, 'data set, ℓ and N')}."


def _tally(firsts: Sequence[set[str]], axes: str) -> str:
    (leader, wins), *others = Counter(
        method for methods in firsts for method in sorted(methods)
    ).most_common()
    parts = [f"{leader} in {wins:,} of {len(firsts):,} {'case' if len(firsts) == 1 else 'cases'} ({axes})"]
    parts += [f"{method} in {count:,}" for method, count in others[: _NAMED_METHODS - 1]]
    return ", ".join(
        parts + [f"{len(others) + 1 - _NAMED_METHODS} more in some"] * (len(others) >= _NAMED_METHODS)
    )


def _of_shards(results: Path) -> Iterator[str]:
    for shards in _grouped(_rows(results, "shards"), "dataset"):
        rows = sum(int(shard["rows"]) for shard in shards)
        size = f"{rows:,} rows in {len(shards):,} {'shard' if len(shards) == 1 else 'shards'}"
        yield f"The picks from {shards[0]['dataset']} ({size}) are in tables/sharded_rows.csv."


def _of_claims(rows: Sequence[Row]) -> Iterator[str]:
    counts = Counter(row["verdict"] for row in rows)
    if rows:
        differing = f"{counts['differs']:,} differing from a published value for a stated reason, "
        differing *= bool(counts["differs"])
        yield f"Claims: {counts['holds']:,} holding, {differing}{counts['fails']:,} failing."
