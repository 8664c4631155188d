"""Runs `kentropy diverse` and `kentropy coreset`."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import kentropy
from kentropy.api.pooling import Pooling
from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.api.units import UnitSelection
from kentropy.cli.fidelity import check_plot, draw_columns
from kentropy.cli.job import Job, kernel_facts, start, users_code
from kentropy.cli.large import on_sample, write_by_products
from kentropy.cli.options import SOLVERS
from kentropy.cli.selection_report import report
from kentropy.kernels.precomputed import Distances
from kentropy.methods import METHODS, get_method
from kentropy.runtime.ahead import compiling_ahead
from kentropy.runtime.errors import InputError
from kentropy.shards.listing import list_files
from kentropy.solvers.candidates import count_of
from kentropy.tables.names import fold
from kentropy.tables.objects.alike import load_like
from kentropy.tables.output import Output, assignment_output
from kentropy.tables.read import source_name
from kentropy.tables.roles import BLANK_GROUP, group_labels
from kentropy.tables.subsets import read_subset
from kentropy.tables.write import check_molecules, check_room, write_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SOLVERS_ONLY = (
    "keep",
    "time_limit",
    "groups",
    "quotas",
    "quality",
    "sample_weight",
    "purpose",
    "equal_weights",
    "unit",
    "unlike",
    "min_distance",
)


def select(goal: str, args: argparse.Namespace) -> int:
    """`goal` is "diverse" or "coreset"."""
    with users_code():
        baseline = _baseline(args)
    if args.quotas and not args.groups:
        raise InputError("--quotas needs --groups COLUMN")
    if (args.n is None) == (getattr(args, "min_distance", None) is None):
        raise InputError("give either -n, for how many rows, or --min-distance, for how far apart")
    if args.assign:
        check_molecules(None, args.assign)
    summarising = goal == "coreset" and baseline is None and args.purpose != "prototypes"
    with compiling_ahead(goal), start(args, summarising, in_pieces=True) as job:
        data = job.data
        check_plot(job)
        units = _units(job) if args.unit else None
        n = _count(args.n, job.size, "rows") if units is None else _count(args.n, len(set(units)), "units")
        _check_room(job, job.size, n if units is None else None)
        with users_code():
            if baseline is None:
                selection = _solve(goal, job, n, units)
            else:
                selection = baseline(data.objects, n, kernel=data.kernel, seed=args.seed)
                if goal == "diverse":
                    selection = selection.reweighted(np.ones(len(selection.indices)))
            scores = report(goal, job, selection, n)
            by_products = {} if job.whole else _by_products(job, selection)
        rows = selection.indices if job.whole else data.rows[selection.indices]
        output = Output.of_selection(data.table, rows, selection.weights)
        facts = {"command": goal, "method": args.method, "seed": args.seed, "n": len(rows)}
        picks = {
            "rows": rows,
            "weights": selection.weights,
            "selection": output.records() if args.json else None,
        }
        if isinstance(selection, UnitSelection):
            picks |= {"units": selection.labels, "unit_weights": selection.units.weights}
        for path, table in by_products.items():
            write_output(table, path)
        if isinstance(selection, ShardedSelection):
            write_by_products(job, selection)
        job.deliver(
            output,
            facts | kernel_facts(selection.kernel) | scores | picks,
            lambda: draw(job, selection, goal),
        )
    return 0


def draw(job: Job, selection: Selection, name: str) -> "Figure":
    from kentropy.figures.picks import draw_picks
    from kentropy.tables.view import plane_view

    if isinstance(selection, ShardedSelection):
        job, selection = on_sample(job, selection)
    if getattr(job.args, "plot_columns", False):
        return draw_columns(job, selection, name)
    return draw_picks(
        plane_view(job.data), selection.indices, selection.weights, name, job.sample_weight(), job.size
    )


def _baseline(args: argparse.Namespace) -> Callable[..., Selection] | None:
    if args.method in SOLVERS:
        return None
    if args.method not in METHODS and ":" not in args.method:
        known = ", ".join([*SOLVERS, *(name for name in METHODS if name not in ("diverse", "coreset"))])
        raise InputError(f"unknown method {args.method!r}: choose from {known}, or FILE.py:FUNCTION")
    for option in _SOLVERS_ONLY:
        if getattr(args, option, None) is not None:
            flag = "--" + option.replace("_", "-")
            raise InputError(f"{flag} works with the methods {', '.join(SOLVERS)}, not with {args.method}")
    return get_method(args.method)


def _check_room(job: Job, size: int, n: int | None) -> None:
    """`n` is None if the number of rows to be picked is not yet known."""
    args, width = job.args, len(job.data.table.header)
    check_room(args.output, n or 1, width + 2)
    check_room(args.rest, size - (n or size), width + 1)
    check_room(args.assign, size, 3)


def _count(n: int | float | None, total: int, what: str) -> int | None:
    if isinstance(n, float):
        return total if n == 1 else count_of(n, total)
    if n is not None and not 1 <= n <= total:
        raise InputError(f"-n must be from 1 to the {total:,} {what}, not {n}")
    return n


def _by_products(job: Job, selection: Selection) -> dict[Path, Output]:
    """`--rest` and `--assign`. Both have the rows that could not be measured too, so that none is lost."""
    args, data, outputs = job.args, job.data, {}
    if args.rest:
        rest = np.delete(np.arange(len(data.table)), data.rows[selection.indices])
        outputs[args.rest] = Output.of_rows(data.table, rest, {"row": rest.tolist()})
    if args.assign:
        pick, distance = selection.assign()
        outputs[args.assign] = assignment_output(range(len(data.table)), data.rows, data.rows[pick], distance)
    return outputs


def _solve(goal: str, job: Job, n: int | None, units: list[str] | None) -> Selection:
    args, data, solver = job.args, job.data, getattr(kentropy, goal)
    options = {
        "method": args.method,
        "seed": args.seed,
        "time_limit": args.time_limit,
        "quotas": _quotas(args.quotas),
    }
    if goal == "coreset":
        options |= {"purpose": args.purpose or "summary", "equal_weights": bool(args.equal_weights)}
    elif args.unlike:
        options["unlike"] = _unlike(job)
    if job.whole and n:
        keep = read_subset(args.keep, data.table).rows if args.keep else None
        return Pooling(solver, job.whole, n, keep=keep, **options).run()
    if goal == "coreset":
        options["sample_weight"] = job.sample_weight()
    else:
        options |= {"quality": job.numbers(args.quality), "min_distance": args.min_distance}
    keep, groups = job.subset(args.keep).rows if args.keep else None, _groups(job) if args.groups else None
    return solver(data.objects, n, kernel=data.kernel, keep=keep, groups=groups, units=units, **options)


def _unlike(job: Job) -> Any:
    """A matrix knows only its own objects, so there the file lists some of them."""
    path = job.args.unlike
    if isinstance(job.data.kernel, Distances):
        return job.subset(path).rows
    try:
        others = load_like(job.data, list_files([job.args.file])[0], job.args.kernel, Path(path))
    except InputError as error:
        raise InputError(f"--unlike {path}: {error}") from None
    job.say(
        f"{source_name(path)}: {len(others):,} to be unlike", *(f"  {line}" for line in others.description)
    )
    return others.objects


def _units(job: Job) -> list[str]:
    """As typed, since IDs may differ only in case."""
    table, name = job.data.table, job.args.unit
    texts = table.texts(table.find(name))
    labels = [texts[row].strip() for row in job.data.rows]
    if "" in labels:
        raise InputError(
            f"column {name!r} needs a unit in every row, but row {job.data.rows[labels.index('')]} has none"
        )
    return labels


def _groups(job: Job) -> np.ndarray:
    labels, codes = group_labels(job.data.table, job.args.groups)
    return np.array(labels, dtype=object)[codes[job.data.rows]]


def _quotas(text: str | None) -> str | dict[str, int] | None:
    if text in (None, "proportional", "equal"):
        return text
    # A group's name may itself hold commas.
    pair = r"(.*?)=\s*(\d+)\s*(?:,|$)"
    if re.sub(pair, "", text):
        raise InputError(
            f"--quotas must be proportional, equal, or counts such as north=4,south=6, not {text!r}"
        )
    return {fold(name).rstrip(".") or BLANK_GROUP: int(count) for name, count in re.findall(pair, text)}
