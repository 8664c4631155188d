"""Runs `kentropy score`."""

import argparse
import math
from dataclasses import replace
from typing import Any

import numpy as np

from kentropy.api.purposes import setting_for
from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.cli.fidelity import check_plot, report_fidelity
from kentropy.cli.job import Job, divergence_lines, kernel_facts, kernel_text, start, users_code
from kentropy.cli.large import sampled_for_scoring
from kentropy.cli.selecting import draw
from kentropy.kernels.summary import Summary
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_weights
from kentropy.solvers.coresets.weights import fit_atoms
from kentropy.tables.encode import features
from kentropy.tables.subsets import Subset, read_subset
from kentropy.tables.write import Output

_FILES_SHOWN = 20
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
    with start(args, in_pieces=True) as job:
        check_plot(job)
        with users_code():
            given = _given(job)
            summarised, estimate = job, None
            if args.subset and isinstance(given, ShardedSelection):
                job, given, summarised, estimate = sampled_for_scoring(job, given, _is_summarised(job))
            elif args.subset:
                summarised = _as_summarised(job)
            output, facts = (
                _beside_random(job, summarised, given, estimate) if args.subset else _whole(job, given)
            )
        facts = {"command": "score"} | kernel_facts(given.kernel) | facts
        job.deliver(output, facts, lambda: draw(summarised if args.plot_columns else job, given, "subset"))
    return 0


def _given(job: Job) -> Selection:
    """The subset, or else any one row."""
    path, data = job.args.subset, job.data
    if job.whole:
        listed = read_subset(path, data.table) if path else Subset(data.rows[:1])
        return ShardedSelection.given(job.whole, listed.rows, listed.weights)
    listed = job.subset(path) if path else Subset(np.arange(1))
    return Selection.of(data.objects, listed.rows, listed.weights, data.kernel, job.sample_weight())


def _whole(job: Job, given: Selection) -> tuple[Output, dict[str, Any]]:
    entropy, error = given.data_entropy_estimate()
    count = float(np.exp(entropy))
    note = f" (an estimate, standard error {error:.2g})" if error else ""
    job.say(
        kernel_text(given.kernel),
        f"  entropy H_K: {entropy:.6g} nats{note}",
        f"  effective count: {count:.4g}",
    )
    rows = [["entropy", entropy, error], ["effective_count", count, count * error]]
    facts: dict[str, Any] = {"entropy": entropy, "effective_count": count, "entropy_standard_error": error}
    if job.data.table.files and not job.whole:
        facts["files"] = _each_file(job, given)
    elif job.args.scale is None or (job.data.encoding and job.data.encoding.standardised):
        job.say("  that is relative to this file's own spread; to compare files, score them together")
    return Output(["measure", "value", "standard_error"], rows), facts


def _each_file(job: Job, given: Selection) -> list[dict[str, Any]]:
    """Every file that has weight, under the encoding and the scale of them all."""
    masses, files = check_weights(job.sample_weight(), len(job.data)), job.files()
    bounds = np.searchsorted(job.data.rows, np.cumsum([0, *job.data.table.parts]))
    for place, (file, own) in enumerate(zip(files, map(slice, bounds, bounds[1:]), strict=True)):
        if masses[own].any():
            part = Selection(given.space.take(own), given.kernel, np.arange(1), masses=masses[own])
            entropy, error = part.data_entropy_estimate()
            file |= {
                "entropy": entropy,
                "effective_count": math.exp(entropy),
                "entropy_standard_error": error,
            }
            if place < _FILES_SHOWN:
                job.say(f"  of {file['file']} alone: {file['effective_count']:.4g}")
    return files


def _is_summarised(job: Job) -> bool:
    """Whether `kentropy coreset` would take the summary kernel, with the same options."""
    return not (job.data.encoding is None or job.args.kernel or job.args.scale)


def _as_summarised(job: Job) -> Job:
    """The data as `kentropy coreset` sees it with the same options, so that both give the same D_K."""
    args, data = job.args, job.data
    if not _is_summarised(job):
        return job
    matrix, encoding = features(data.table, args.columns, mark_blanks=True)
    return Job(args, replace(data, objects=matrix, encoding=encoding, kernel=encoding.fitted(Summary())))


def _beside_random(
    job: Job, summarised: Job, given: Selection, estimate: tuple[float, float] | None
) -> tuple[Output, dict[str, Any]]:
    """Every D_K shares the data's entropy, so that is found once, and its error is common to them all.

    Where the data is a sample, `estimate` is the subset's D_K from the whole, with its standard error.
    """
    args, size = job.args, len(given.indices)
    space = given.kernel.space(job.data.objects)
    masses = job.sample_weight()
    wide = setting_for(summarised.data.objects, summarised.data.kernel, masses)
    summary = Selection(wide.space, wide.kernel, given.indices, given.weights, masses=masses)
    divergence, error = estimate or summary.divergence_estimate()
    constant = (
        summary.cross_entropy - divergence if np.isfinite(divergence) else summary.data_entropy_estimate()[0]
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
