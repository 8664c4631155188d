"""Gives each chosen column its use, by what it holds and by what the user said of it."""

from collections.abc import Mapping

from kentropy.kernels.sequences import abridged
from kentropy.progress import track
from kentropy.runtime.errors import InputError
from kentropy.tables import uses
from kentropy.tables.curved import Decided, as_circular, as_position, position_pairs
from kentropy.tables.deciding import decide
from kentropy.tables.misfits import refuse_objects
from kentropy.tables.parse import Column
from kentropy.tables.table import Table


def assign_uses(table: Table, names: list[str], named: bool, keep_sparse: bool) -> Decided:
    """By name, each use and its values if it is measured. A position is under its latitude's name."""
    periods = _by_column(table, table.options.circular, names, "--circular")
    weights = _by_column(table, table.options.column_weights, names, "--column-weights")
    decided: Decided = {}
    with track("Reading columns", len(names)) as advance:
        for name in names:
            column = Column(table, name)
            decided[name] = use, _ = decide(column, named or name in periods)
            if use.kind in (uses.ID, uses.FREE_TEXT):
                refuse_objects(column)
            elif use.kind == uses.SPARSE and keep_sparse:
                decided[name] = decide(column, named=True)
            advance(1)
    decided |= {name: as_circular(decided, name, period) for name, period in periods.items()}
    for pair in position_pairs(table, [name for name in names if name not in periods]):
        # Sites along one parallel have a constant latitude, and are positions still.
        both = {
            name: decided[name] if decided[name][0].width else decide(Column(table, name), named=True)
            for name in pair
        }
        numeric = all(use.kind == uses.NUMBER for use, _ in both.values())
        if table.options.position or (numeric and any(decided[name][0].width for name in pair)):
            decided[pair[0]] = as_position(both, *pair)
            decided.pop(pair[1], None)
    decided = _with_something_measured(table, decided)
    _weigh(decided, weights)
    return decided


def _by_column(table: Table, given: Mapping[str, float], names: list[str], option: str) -> dict[str, float]:
    """Where entries overlap, the later one counts."""
    unchosen = set(table.names) - set(names)
    numbers: dict[str, float] = {}
    for key, number in given.items():
        found = table.find_all([key], unchosen)
        if not found or unchosen.intersection(found):
            raise InputError(f"{option} names {key!r}, which is not among the columns to measure")
        numbers |= dict.fromkeys(found, float(number))
    return numbers


def _weigh(decided: Decided, weights: dict[str, float]) -> None:
    for use, values in decided.values():
        given = {weights[name] for name in use.sources if name in weights}
        if len(given) > 1:
            raise InputError(f"{' and '.join(use.sources)} are one position, so they take one weight")
        if given and values is not None:
            use.weight = given.pop()
        elif given and use.kind not in (uses.CONSTANT, uses.EMPTY):
            raise InputError(
                f"{use.name!r} has a weight, but is not measured ({use.kind}); name it in --columns"
            )


def _with_something_measured(table: Table, decided: Decided) -> Decided:
    if any(values is not None for _, values in decided.values()):
        return decided
    # With nothing better to go by, numbers that looked like an ID or were mostly blank are the data.
    for kind in (uses.SPARSE, uses.ID):
        columns = [Column(table, name) for name, (use, _) in decided.items() if use.kind == kind]
        numeric = [column for column in columns if column.numbers() is not None]
        if numeric and (kind == uses.SPARSE or len(decided) == 1):
            return decided | {column.name: decide(column, named=True) for column in numeric}
    kinds = {use.kind for use, _ in decided.values()}
    if uses.CONSTANT not in kinds or uses.FREE_TEXT in kinds:
        found = abridged([f"{name[:40]} ({use.kind})" for name, (use, _) in decided.items()], 8)
        spaces = ". If spaces part its cells, add --separator space" * (
            len(table.names) == 1 and bool(table.separator)
        )
        raise InputError(
            f"no column can be measured: {found}. Name columns with --columns, or compare texts with "
            f"--kernel tfidf{spaces}"
        )
    return decided
