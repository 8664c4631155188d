"""What `diverse` and `coreset` say about their selection."""

from typing import Any

from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.api.units import UnitSelection
from kentropy.cli.fidelity import report_fidelity
from kentropy.cli.job import Job, divergence_lines, kernel_text
from kentropy.cli.large import on_sample
from kentropy.tables.write import output_names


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
    at = " at the scale that `kentropy score` uses" if args.scale is None else ""
    scores: dict[str, Any] = {"entropy": selection.entropy, "effective_count": selection.effective_count}
    if goal == "diverse":
        scores |= {"redundancy": selection.redundancy, "closest_pair": selection.closest_pair}
        job.say(f"  entropy H_K: {selection.entropy:.6g} nats (redundancy {selection.redundancy:.3g})")
        closest = f"; closest pair: {selection.closest_pair:.4g}" if count > 1 else ""
        job.say(f"  effective count{at}: {selection.effective_count:.4g}{closest}")
    else:
        value, error = selection.divergence_estimate()
        scores |= {"cross_entropy": selection.cross_entropy if args.json else None, "divergence": value}
        scores |= {"divergence_is_estimate": error > 0, "divergence_standard_error": error}
        scores |= report_fidelity(
            *on_sample(job, rows) if isinstance(rows, ShardedSelection) else (job, rows)
        )
        job.say(*divergence_lines(value, error), f"  effective count{at}: {selection.effective_count:.4g}")
    if asked:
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
