"""What `diverse`, `coreset` and `score` do differently when the data is read in pieces."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from kentropy.api.purposes import setting_for
from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.cli.job import Job
from kentropy.cli.opening import sampled_dataset
from kentropy.kernels.summary import Summary
from kentropy.scoring.estimates import Estimate
from kentropy.shards.rows import Rows
from kentropy.shards.table import ShardedTable
from kentropy.shards.whole import Whole, learn
from kentropy.tables.output import Output, assignment_output
from kentropy.tables.write import write_pieces


def on_sample(job: Job, selection: ShardedSelection) -> tuple[Job, Selection]:
    """The job and the selection, with a weighted sample in place of the data, to judge and to draw."""
    rows, among = selection.on_sample()
    return _on_rows(job, rows), among


def sampled_for_scoring(
    job: Job, given: ShardedSelection, summarising: bool
) -> tuple[Job, Selection, Job, Callable[[Selection], Estimate]]:
    """The job and the subset on a sample; the job on the same rows as a summary sees them; and a
    function that gives D_K from the whole to any selection of those rows.
    """
    whole = given.whole
    if summarising:
        whole = learn(replace(whole.source, kernel=Summary()), whole.survey)
    wide = setting_for(whole.sample.objects, whole.kernel, whole.sample.masses).kernel
    summary = ShardedSelection(whole, _as_seen_by(whole, given.picks, given.whole), wide, given.weights)
    judge = summary.judged()
    rows = summary.on_sample()[0]

    def estimate(chosen: Selection) -> Estimate:
        picks = rows.take(chosen.indices)
        return ShardedSelection(whole, picks, wide, chosen.weights, judge=judge).divergence_estimate()

    job.say(f"  the measures that need the data come from a weighted sample of {len(rows):,} of its rows")
    summarised = _on_rows(replace(job, data=sampled_dataset(whole)), rows)
    summarised.data = replace(summarised.data, kernel=wide)
    plain = _as_seen_by(given.whole, rows, whole)
    return _on_rows(job, plain), given.among(plain), summarised, estimate


def _as_seen_by(whole: Whole, rows: Rows, origin: Whole) -> Rows:
    """Rows of the `origin` in another encoding of the same data. Those differ only if there are blanks."""
    if whole is origin or not any(census.blanks for census in whole.survey.census.values()):
        return rows
    distinct, places = np.unique(rows.positions, return_inverse=True)
    return replace(rows, objects=whole.rows_at(distinct).objects[places])


def _on_rows(job: Job, rows: Rows) -> Job:
    return replace(job, data=replace(job.data, objects=rows.objects, rows=rows.positions), masses=rows.masses)


def write_by_products(job: Job, selection: ShardedSelection) -> None:
    """`--rest` and `--assign`, a piece at a time."""
    table = job.data.table
    assert isinstance(table, ShardedTable)
    if job.args.rest:
        others = (np.setdiff1d(rows, selection.indices, assume_unique=True) for rows in table.in_pieces())
        write_pieces((Output.of_rows(table, rows, {"row": rows.tolist()}) for rows in others), job.args.rest)
    if job.args.assign:
        write_pieces(_assignments(selection), job.args.assign)


def _assignments(selection: ShardedSelection) -> Iterator[Output]:
    done = 0
    for positions, (pick, distance) in selection.assignments():
        yield assignment_output(range(done, done := positions[-1] + 1), positions, pick, distance)
    if done < len(selection.whole):
        yield assignment_output(range(done, len(selection.whole)), positions[:0], pick[:0], distance[:0])
