"""Runs `kentropy score`."""

import argparse
import math
from dataclasses import replace
from typing import Any

import numpy as np

from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.cli.comparing import beside_random
from kentropy.cli.fidelity import check_plot
from kentropy.cli.job import Job, kernel_facts, kernel_text, start, users_code
from kentropy.cli.large import sampled_for_scoring
from kentropy.cli.selecting import draw
from kentropy.cli.selection_report import error_note
from kentropy.kernels.summary import Summary
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_weights
from kentropy.tables.encode import features
from kentropy.tables.output import Output
from kentropy.tables.subsets import Subset, read_subset
from kentropy.tables.uses import SPARSE

_FILES_SHOWN = 20


def score(args: argparse.Namespace) -> int:
    if args.plot and not args.subset:
        raise InputError("--plot draws a subset: add --subset")
    if args.draws is not None and args.draws < 2:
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
                beside_random(job, summarised, given, estimate) if args.subset else _whole(job, given)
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
    entropy, error = estimate = given.data_entropy_estimate()
    count = float(np.exp(entropy))
    job.say(
        kernel_text(given.kernel),
        f"  entropy H_K: {entropy:.6g} nats{error_note(estimate)}",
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
    if data.encoding is None or not _is_summarised(job):
        return job
    matrix, encoding = data.objects, data.encoding
    if any(use.blanks or use.kind == SPARSE for use in encoding.uses):
        matrix, encoding = features(data.table, args.columns, mark_blanks=True)
    return Job(args, replace(data, objects=matrix, encoding=encoding, kernel=encoding.fitted(Summary())))
