"""Runs `kentropy diverse` and `kentropy coreset`."""

import argparse
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

import kentropy
from kentropy.api.selection import Selection
from kentropy.cli.fidelity import check_plot, draw_columns, report_fidelity
from kentropy.cli.job import Job, divergence_lines, kernel_facts, kernel_text, start, users_code
from kentropy.cli.options import SOLVERS
from kentropy.methods import METHODS, get_method
from kentropy.runtime.errors import InputError
from kentropy.tables.parse import Column
from kentropy.tables.table import fold
from kentropy.tables.write import Output, output_names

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
)
_BLANK_GROUP = "(blank)"


def select(goal: str, args: argparse.Namespace) -> int:
    """`goal` is "diverse" or "coreset"."""
    with users_code():
        baseline = _baseline(args)
    if args.quotas and not args.groups:
        raise InputError("--quotas needs --groups COLUMN")
    summarising = goal == "coreset" and baseline is None and args.purpose != "prototypes"
    with start(args, summarising) as job:
        data = job.data
        check_plot(job)
        if not 1 <= args.n <= len(data):
            raise InputError(f"-n must be from 1 to the {len(data):,} rows, not {args.n}")
        with users_code():
            if baseline is None:
                selection = _solve(goal, job)
            else:
                selection = baseline(data.objects, args.n, kernel=data.kernel, seed=args.seed)
                if goal == "diverse":
                    selection = selection.reweighted(np.ones(len(selection.indices)))
            scores = _report(goal, job, selection)
        rows = data.rows[selection.indices]
        output = Output.of_selection(data.table, rows, selection.weights)
        facts = {"command": goal, "method": args.method, "seed": args.seed, "n": len(rows)}
        picks = {"rows": rows, "weights": selection.weights, "selection": output.records()}
        job.deliver(
            output,
            facts | kernel_facts(selection.kernel) | scores | picks,
            lambda: draw(job, selection, goal),
        )
    return 0


def draw(job: Job, selection: Selection, name: str) -> "Figure":
    from kentropy.figures.picks import draw_picks
    from kentropy.tables.view import plane_view

    if getattr(job.args, "plot_columns", False):
        return draw_columns(job, selection, name)
    return draw_picks(plane_view(job.data), selection.indices, selection.weights, name, job.sample_weight())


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


def _solve(goal: str, job: Job) -> Selection:
    args, data = job.args, job.data
    extra = (
        {"quality": job.numbers(args.quality)}
        if goal == "diverse"
        else {
            "sample_weight": job.sample_weight(),
            "purpose": args.purpose or "summary",
            "equal_weights": bool(args.equal_weights),
        }
    )
    return getattr(kentropy, goal)(
        data.objects,
        args.n,
        kernel=data.kernel,
        method=args.method,
        seed=args.seed,
        time_limit=args.time_limit,
        keep=job.subset(args.keep).rows if args.keep else None,
        groups=_groups(job) if args.groups else None,
        quotas=_quotas(args.quotas),
        **extra,
    )


def _groups(job: Job) -> np.ndarray:
    labels, codes = Column(job.data.table, job.data.table.find(job.args.groups)).labels()
    return np.array([*labels, _BLANK_GROUP], dtype=object)[codes[job.data.rows]]


def _quotas(text: str | None) -> str | dict[str, int] | None:
    if text in (None, "proportional", "equal"):
        return text
    # A group's name may itself hold commas.
    pair = r"(.*?)=\s*(\d+)\s*(?:,|$)"
    if re.sub(pair, "", text):
        raise InputError(
            f"--quotas must be proportional, equal, or counts such as north=4,south=6, not {text!r}"
        )
    return {fold(name).rstrip(".") or _BLANK_GROUP: int(count) for name, count in re.findall(pair, text)}


def _report(goal: str, job: Job, selection: Selection) -> dict[str, Any]:
    """Say how good the selection is, and return the same for --json. If nobody listens, nothing is scored."""
    args, count = job.args, len(selection.indices)
    if args.quiet and not args.json:
        return {}
    job.say(f"Picked {count:,} row(s); method {args.method}, {kernel_text(selection.kernel)}")
    if count < args.n:
        job.say(f"  fewer than {args.n:,}: the other rows are copies, or would get no weight")
    for theirs, written in zip(job.data.table.header, output_names(job.data.table), strict=True):
        if theirs and theirs != written:
            job.say(f"  your column {theirs!r} is written as {written!r}")
    at = " at the scale that `kentropy score` uses" if args.scale is None else ""
    scores: dict[str, Any] = {"entropy": selection.entropy, "effective_count": selection.effective_count}
    if goal == "diverse":
        scores |= {"redundancy": selection.redundancy, "closest_pair": selection.closest_pair}
        job.say(f"  entropy H_K: {selection.entropy:.6g} nats (redundancy {selection.redundancy:.3g})")
        closest = f"; closest pair: {selection.closest_pair:.4g}" if count > 1 else ""
        job.say(f"  effective count{at}: {selection.effective_count:.4g}{closest}")
    else:
        value, error = selection.divergence_estimate()
        scores |= {"cross_entropy": selection.cross_entropy, "divergence": value}
        scores |= {"divergence_is_estimate": error > 0, "divergence_standard_error": error}
        scores |= report_fidelity(job, selection)
        job.say(*divergence_lines(value, error), f"  effective count{at}: {selection.effective_count:.4g}")
    job.say(f"  {_guarantee(goal, selection)}")
    return scores | {"exhaustive": selection.exhaustive, "gap": selection.gap}


def _guarantee(goal: str, selection: Selection) -> str:
    if selection.exhaustive and goal != "coreset":
        return "exhaustive: every subset was scored or excluded by a bound"
    if selection.exhaustive and selection.gap is None:
        return "exhaustive: every subset was fitted or excluded by a bound; better weights are not ruled out"
    if selection.exhaustive:
        margin = f", to within {selection.gap:.2g} nats" if selection.gap else ""
        return f"exhaustive: the rows and weights are proved optimal{margin}"
    if selection.gap is not None:
        return f"not exhaustive: proved to be within {selection.gap:.3g} nats of the optimum"
    return "not exhaustive: a better subset may exist"
