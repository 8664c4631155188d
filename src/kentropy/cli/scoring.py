"""Runs `kentropy score`."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

from kentropy.api.purposes import setting_for
from kentropy.api.selection import Selection
from kentropy.cli.fidelity import check_plot, report_fidelity
from kentropy.cli.job import Job, divergence_lines, kernel_facts, kernel_text, start, users_code
from kentropy.cli.selecting import draw
from kentropy.kernels.summary import Summary
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.solvers.coresets.weights import fit_atoms
from kentropy.tables.encode import features
from kentropy.tables.write import Output

_HIGHER_IS_BETTER = ("entropy", "effective_count", "closest_pair")
_HEADER = [
    "measure",
    "subset",
    "random_mean",
    "random_sd",
    "share_of_random_beaten",
    "better",
    "standard_error",
]


def score(args: argparse.Namespace) -> int:
    if args.plot and not args.subset:
        raise InputError("--plot draws a subset: add --subset")
    if args.draws < 2:
        raise InputError(f"--draws must be at least 2, not {args.draws}")
    if args.subset and args.more_files:
        raise InputError("--subset lists rows of one file, so give just that file")
    with start(args) as job:
        data = job.data
        check_plot(job)
        subset = job.subset(args.subset) if args.subset else None
        rows, weights = (subset.rows, subset.weights) if subset else ([0], None)
        with users_code():
            given = Selection.of(data.objects, rows, weights, data.kernel, job.sample_weight())
            summarised = _as_summarised(job) if subset else job
            whole = _each_file if args.more_files else _whole_file
            output, facts = _beside_random(job, summarised, given) if subset else whole(job, given)
        facts = {"command": "score"} | kernel_facts(given.kernel) | facts
        job.deliver(output, facts, lambda: draw(summarised if args.plot_columns else job, given, "subset"))
    return 0


def _whole_file(job: Job, given: Selection) -> tuple[Output, dict[str, Any]]:
    entropy, error = _entropy_estimate(given)
    count = float(np.exp(entropy))
    note = f" (an estimate, standard error {error:.2g})" if error else ""
    job.say(
        kernel_text(given.kernel),
        f"  entropy H_K: {entropy:.6g} nats{note}",
        f"  effective count: {count:.4g}",
    )
    if job.args.scale is None or (job.data.encoding and job.data.encoding.standardised):
        job.say("  that is relative to this file's own spread; to compare files, score them together")
    rows = [["entropy", entropy, error], ["effective_count", count, count * error]]
    facts = {"entropy": entropy, "effective_count": count, "entropy_standard_error": error}
    return Output(["measure", "value", "standard_error"], rows), facts


def _each_file(job: Job, given: Selection) -> tuple[Output, dict[str, Any]]:
    """Every file under the encoding and the scale of them all."""
    paths, masses, rows = [job.args.file, *job.args.more_files], job.sample_weight(), []
    owners = np.searchsorted(np.cumsum(job.data.table.parts), job.data.rows, side="right")
    for place, path in enumerate(paths):
        own = np.flatnonzero(owners == place)
        if not (len(own) if masses is None else masses[own].any()):
            raise InputError(f"{path} has no row that can be measured and has weight")
        part = Selection(
            given.space.take(own), given.kernel, own[:1] * 0, masses=None if masses is None else masses[own]
        )
        entropy, error = _entropy_estimate(part)
        rows.append([path, len(own), entropy, float(np.exp(entropy)), error])
    job.say(f"{kernel_text(given.kernel)}, shared by the {len(paths)} files")
    output = Output(["file", "rows", "entropy", "effective_count", "entropy_standard_error"], rows)
    return output, {"files": output.records()}


def _entropy_estimate(given: Selection) -> tuple[float, float]:
    """H_K of the data and its standard error: the mean of -log τ, over sampled rows if all are too many."""
    data, kernel = given.data, given.kernel
    if data.entropy_is_affordable(kernel):
        return data.entropy(kernel), 0.0
    rows = np.random.default_rng(0).choice(len(data.weights), 2000, p=data.weights)
    surprises = -data.log_typicality(data.space.take(rows), kernel)
    return float(surprises.mean()), float(surprises.std(ddof=1) / np.sqrt(len(rows)))


def _as_summarised(job: Job) -> Job:
    """The data as `kentropy coreset` sees it with the same options, so that both give the same D_K."""
    args, data = job.args, job.data
    if data.encoding is None or args.kernel or args.scale:
        return job
    matrix, encoding = features(data.table, args.columns, mark_blanks=True)
    return Job(args, replace(data, objects=matrix, encoding=encoding, kernel=encoding.fitted(Summary())))


def _beside_random(job: Job, summarised: Job, given: Selection) -> tuple[Output, dict[str, Any]]:
    """Every D_K shares the data's entropy, so that is found once, and its error is common to them all."""
    args, size = job.args, len(given.indices)
    space = given.kernel.space(job.data.objects)
    masses = job.sample_weight()
    wide = setting_for(summarised.data.objects, summarised.data.kernel, masses)
    summary = Selection(wide.space, wide.kernel, given.indices, given.weights, masses=masses)
    divergence, error = summary.divergence_estimate()
    constant = (
        summary.cross_entropy - divergence if np.isfinite(divergence) else _entropy_estimate(summary)[0]
    )

    def measure(rows: Indices) -> dict[str, float]:
        spread = Selection(space, given.kernel, rows, masses=masses)
        even = Selection(wide.space, wide.kernel, rows, masses=masses)
        fitted = even.reweighted(fit_atoms(even.data, even.atoms, even.kernel).weights)
        return {name: getattr(spread, name) for name in (*_HIGHER_IS_BETTER, "coverage_radius")} | {
            "divergence": even.cross_entropy - constant,
            "divergence_fitted_weights": fitted.cross_entropy - constant,
        }

    own, drawn = measure(given.indices) | {"divergence": divergence}, []
    random = np.random.default_rng(args.seed)
    chances = None if masses is None or np.count_nonzero(masses) < size else masses / masses.sum()
    with track("Scoring random subsets", args.draws) as advance:
        for _ in range(args.draws):
            drawn.append(measure(np.sort(random.choice(len(space), size, replace=False, p=chances))))
            advance(1)

    rows = [_compared(name, own[name], np.array([scores[name] for scores in drawn]), error) for name in own]
    job.say(f"{size:,} row(s) beside {args.draws} random subsets")
    facts = report_fidelity(summarised, summary) | {
        f"divergence_{name}": fact for name, fact in kernel_facts(wide.kernel).items()
    }
    job.say(
        f"{kernel_text(wide.kernel)}:",
        *divergence_lines(divergence, error),
        f"{kernel_text(given.kernel)}:",
        f"  effective count, at equal weights: {own['effective_count']:.4g}",
    )
    output = Output(_HEADER, rows)
    measures = {record.pop("measure"): record for record in output.records()}
    return output, {"n": size, "draws": args.draws, "seed": args.seed, "measures": measures} | facts


def _compared(name: str, value: float, drawn: Floats, error: float) -> list[Any]:
    higher = name in _HIGHER_IS_BETTER
    beaten = (value > drawn if higher else value < drawn) & ~np.isclose(value, drawn, rtol=1e-9, atol=0)
    spread = float(drawn.std(ddof=1)) if np.isfinite(drawn).all() else None
    better, error = "higher" if higher else "lower", error if name.startswith("divergence") else 0.0
    return [name, float(value), float(drawn.mean()), spread, float(beaten.mean()), better, error]
