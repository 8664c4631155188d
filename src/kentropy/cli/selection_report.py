"""What `diverse` and `coreset` say about their selection."""

import math
from typing import Any

from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.api.units import UnitSelection
from kentropy.cli.fidelity import report_fidelity
from kentropy.cli.job import Job, divergence_lines, kernel_text
from kentropy.cli.large import on_sample
from kentropy.scoring import estimates
from kentropy.scoring.distribution import MOMENT, SECONDS, pairs_are_affordable
from kentropy.scoring.estimates import Estimate
from kentropy.tables.output import output_names


def report(goal: str, job: Job, selection: Selection, asked: int | None) -> dict[str, Any]:
    """Say how good the selection is, and return the same for --json. If nobody listens, nothing is scored."""
    args, picked = job.args, f"{len(selection.indices):,} row(s)"
    if args.quiet and not args.json:
        return {}
    # Units are what was compared. Only a coreset's fidelity is judged on the rows.
    rows, what = selection, "rows"
    if isinstance(selection, UnitSelection):
        selection, what = selection.units, "units"
        picked = f"{len(selection.indices):,} of {len(selection.space):,} units, with {picked}"
    count = len(selection.indices)
    method = f"method {args.method}" if asked else f"at least {args.min_distance:g} apart"
    job.say(f"Picked {picked}; {method}, {kernel_text(selection.kernel)}")
    if asked and count < asked:
        job.say(f"  fewer than {asked:,}: the other {what} are copies, or would get no weight")
    for theirs, written in zip(job.data.table.header, output_names(job.data.table), strict=True):
        if theirs and theirs != written:
            job.say(f"  your column {theirs!r} is written as {written!r}")
    scores = _spread(job, selection) if goal == "diverse" else _fit(job, selection, rows)
    if asked:
        job.say(f"  {_guarantee(goal, selection)}")
    return scores | {"exhaustive": selection.exhaustive, "gap": selection.gap}


def _spread(job: Job, selection: Selection) -> dict[str, Any]:
    """A few close pairs can be all of the redundancy, and a sample misses them, so it is the last resort."""
    count = len(selection.indices)
    if pairs_are_affordable(selection.atoms, SECONDS):
        redundancy, closest, bound = selection.redundancy, selection.closest_pair, ""
        is_quick = pairs_are_affordable(selection.atoms, MOMENT)
        entropy = Estimate(selection.entropy if is_quick else math.log(count) - redundancy)
    else:
        (redundancy, error), closest = estimates.crowding(selection.atoms, selection.kernel)
        entropy = Estimate(math.log(count) - redundancy, error)
        closest, bound = (selection.closest_pair, "") if job.args.json else (closest, "at most ")
    effective = selection.effective_count_estimate(_work(job))
    job.say(
        f"  entropy H_K: {entropy.value:.6g} nats (redundancy {redundancy:.3g}){error_note(entropy)}",
        _count_line(job, effective) + (f"; closest pair: {bound}{closest:.4g}" if count > 1 else ""),
    )
    exact = {"redundancy": redundancy, "closest_pair": closest}
    return _with_errors(entropy=entropy, effective_count=effective) | exact


def _fit(job: Job, selection: Selection, rows: Selection) -> dict[str, Any]:
    divergence, effective = (
        selection.divergence_estimate(MOMENT),
        selection.effective_count_estimate(_work(job)),
    )
    fidelity = report_fidelity(*on_sample(job, rows) if isinstance(rows, ShardedSelection) else (job, rows))
    job.say(*divergence_lines(*divergence), _count_line(job, effective))
    if not job.args.json:
        return {}
    scores = _with_errors(
        entropy=estimates.entropy(selection.chosen, selection.kernel),
        effective_count=effective,
        cross_entropy=selection.cross_entropy_estimate(),
        divergence=divergence,
    )
    return scores | {"divergence_is_estimate": divergence.error > 0} | fidelity


def _work(job: Job) -> float:
    """A program may take these scores for exact, so it gets exact ones wherever they take only seconds."""
    return SECONDS if job.args.json else MOMENT


def _with_errors(**scores: Estimate) -> dict[str, float]:
    errors = {f"{name}_standard_error": score.error for name, score in scores.items()}
    return {name: score.value for name, score in scores.items()} | errors


def _count_line(job: Job, effective: Estimate) -> str:
    at = " at the scale that `kentropy score` uses" if job.args.scale is None else ""
    return f"  effective count{at}: {effective.value:.4g}{error_note(effective)}"


def error_note(score: Estimate) -> str:
    return f" (an estimate, standard error {score.error:.2g})" if score.error else ""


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
