"""A run's results in a few sentences, for the head of the report and the end of the console."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

Row = dict[str, str]

_NAMED_METHODS = 3
# Each of the grid's scores, the words for its best value, and the sign that makes the best the least.
_GRID_SCORES = (("effective_count", "highest effective count", -1), ("divergence", "lowest divergence", 1))


def findings(results: Path) -> list[str]:
    """They quote the stored tables that there are, and nothing is computed but counts."""
    ranking, grid, claims = (
        _rows(results, name) for name in ("comparison_ranking", "grid_summary", "claims")
    )
    return [*(_of_ranking(ranking) if ranking else _of_grid(grid)), *_of_claims(claims)]


def _rows(results: Path, table: str) -> list[Row]:
    if not (path := results / "tables" / f"{table}.csv").is_file():
        return []
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def _grouped(rows: Sequence[Row], *keys: str) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def _of_ranking(rows: Sequence[Row]) -> Iterator[str]:
    """At each method's default setting, which is what a user of it gets."""
    for (measure,), ranked in _grouped(
        [row for row in rows if row["setting"] == "default"], "measure"
    ).items():
        cases = _grouped(ranked, "family", "axes", "n").values()
        firsts = [{row["method"] for row in case if float(row["rank"] or 0) == 1} for case in cases]
        yield f"Best mean {measure.replace('_', ' ')}: {_tally(firsts, 'cases')}."


def _of_grid(rows: Sequence[Row]) -> Iterator[str]:
    settings = _grouped(rows, "dataset", "grid_scale", "n").values()
    for score, words, sign in _GRID_SCORES:
        firsts = []
        for setting in settings:
            values = {row["method"]: sign * float(row[score]) for row in setting if row[score]}
            best = min(values.values(), default=0)
            firsts.append({name for name, value in values.items() if value <= best + 1e-9 * abs(best)})
        if any(firsts):
            yield f"The {words}: {_tally(firsts, 'settings of data set, ℓ and N')}."


def _tally(firsts: Sequence[set[str]], what: str) -> str:
    """Methods that tie for first place each count."""
    counts = Counter(method for methods in firsts for method in sorted(methods)).most_common()
    named = [f"{method} in {count:,}" for method, count in counts[:_NAMED_METHODS]]
    others = ["others in no more"] if len(counts) > _NAMED_METHODS else []
    return f"of {len(firsts):,} {what}, " + ", ".join(named + others)


def _of_claims(rows: Sequence[Row]) -> Iterator[str]:
    verdicts = Counter(row["verdict"] for row in rows)
    if rows:
        differing = f", {verdicts['differs']} differ from a published value for a stated reason"
        yield (
            f"Of {len(rows):,} claims, {verdicts['holds']:,} hold{differing * bool(verdicts['differs'])}"
            f" and {verdicts['fails'] or 'none'} {'fails' if verdicts['fails'] < 2 else 'fail'}."
        )
