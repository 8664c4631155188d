"""Runs `kentropy typical`."""

import argparse
from typing import TYPE_CHECKING, Any

import numpy as np

from kentropy.cli.destinations import check_destinations
from kentropy.cli.job import Job, start
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables.names import unique_names
from kentropy.tables.output import Output
from kentropy.tables.read import STANDARD_INPUT, read_table, source_name
from kentropy.tables.roles import numbers
from kentropy.tables.table import Table
from kentropy.typical_sets.band import TypicalSet, rows_needed, table_log_densities
from kentropy.typical_sets.fitting import cross_fitted_log_densities, fit_with_held_out

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OWN_COLUMNS = ("row", "verdict", "atypicality", "p_value", "rate")


def flag(args: argparse.Namespace) -> int:
    _check(args)
    # The rows that set the band also decide how columns are read.
    columns = [args.log_density] if args.log_density else args.columns
    with start(
        argparse.Namespace(**vars(args) | {"file": args.reference or args.file, "columns": columns})
    ) as job:
        if len(job.data) < (needed := rows_needed(args.coverage)):
            raise InputError(
                f"a band with coverage {args.coverage:g} needs {needed} rows, not {len(job.data)}"
            )
        table = job.data.table
        if args.reference:
            table = read_table(args.file, table.options)
            job.say(f"{source_name(args.file)}: {len(table):,} rows", *(f"  {note}" for note in table.notes))
        if args.log_density is None:
            held_out, log_densities = _fitted(job, table)
            dimension = job.data.objects.shape[1]
        else:
            held_out, log_densities = (_given(source, args.log_density) for source in (job.data.table, table))
            dimension = args.dimension or 1
        typical = TypicalSet(held_out, dimension=dimension, coverage=args.coverage)
        output = _output(table, typical, log_densities, args.all)
        facts = {
            "command": "typical",
            "file": args.file,
            "reference": args.reference,
            "data_rows": len(table),
        }
        facts |= _report(job, typical, log_densities) | {"rows": output.records() if args.json else None}
        job.deliver(output, facts, lambda: _draw(typical, log_densities if args.reference else None))
    return 0


def _check(args: argparse.Namespace) -> None:
    check_destinations(args)
    rows_needed(args.coverage)
    if args.file == args.reference == STANDARD_INPUT:
        raise InputError("only one file can come from standard input")
    if args.dimension is not None and (args.log_density is None or args.dimension < 1):
        raise InputError("--dimension goes with --log-density, and must be at least 1")
    if args.log_density is not None and args.columns:
        raise InputError("--columns chooses what a density is fitted on, but --log-density fits none")


def _given(table: Table, column: str) -> Floats:
    if not column and len(table.names) > 1:
        raise InputError(f"say which column holds the log-densities, as in --log-density {table.names[-1]}")
    return numbers(table, column or table.names[0])


def _fitted(job: Job, table: Table) -> tuple[Floats, Floats]:
    """Log-densities of the held-out rows, and of the table's."""
    args, encoding = job.args, job.data.encoding
    if encoding is None:
        raise InputError("a density needs a table of numbers or categories; otherwise use --log-density")
    if not args.reference:
        log_densities = cross_fitted_log_densities(job.data.objects, args.model, args.seed)
        return log_densities, log_densities
    density, held_out = fit_with_held_out(job.data.objects, args.model, rows_needed(args.coverage), args.seed)
    try:
        log_densities = table_log_densities(density, encoding, table)
    except InputError as error:
        raise InputError(f"the file to test does not match the reference: {error}") from None
    for name, rows in encoding.unseen(table).items():
        job.say(f"  {rows.sum():,} row(s) have a value in {name!r} that the reference lacks")
    return density.score_samples(held_out), log_densities


def _output(table: Table, typical: TypicalSet, log_densities: Floats, every_row: bool) -> Output:
    scores, rows = typical.atypicality(log_densities), np.arange(len(table))
    if not every_row:
        rows = np.argsort(-scores, kind="stable")
        rows = rows[~typical.contains(log_densities)[rows]]
    measures = typical.verdicts, typical.atypicality, typical.p_values, typical.rates
    columns = [rows.tolist(), *(measure(log_densities[rows]).tolist() for measure in measures)]
    names = unique_names([*_OWN_COLUMNS, *table.names])[len(_OWN_COLUMNS) :]
    return Output.of_rows(table, rows, dict(zip(_OWN_COLUMNS, columns, strict=True)), names)


def _report(job: Job, typical: TypicalSet, log_densities: Floats) -> dict[str, Any]:
    args, verdicts = job.args, typical.verdicts(log_densities)
    likely, unlikely = (int(np.sum(verdicts == verdict)) for verdict in ("too likely", "too unlikely"))
    names = ["coverage", "lower", "upper", "epsilon", "entropy_rate"]
    job.say(
        f"Typical band of -(1/d) log p, from {len(typical.held_out_rates):,} held-out rows with "
        f"d = {typical.dimension}: "
        f"{typical.lower:.4g} to {typical.upper:.4g} nats (ε = {typical.epsilon:.3g})"
    )
    if args.log_density is None or args.dimension:
        names += ["dimension", "spread", "concentrated"]
        reading = "concentrated" if typical.concentrated else "broad, so being typical says little"
        job.say(f"  {typical.spread:.2g} times as wide as a Gaussian's of that dimension: {reading}")
    else:
        job.say("  give --dimension to learn how concentrated that is")
    share = (likely + unlikely) / len(verdicts)
    job.say(f"Atypical: {unlikely:,} too unlikely and {likely:,} too likely, {share:.1%} of the rows")
    if args.reference:
        job.say(f"  chance flags up to {1 - typical.coverage:.1%} of normal rows, on average")
    else:
        job.say(f"  without --reference, about {1 - typical.coverage:.1%} of any file is flagged")
    return {name: getattr(typical, name) for name in names} | {"too_likely": likely, "too_unlikely": unlikely}


def _draw(typical: TypicalSet, log_densities: Floats | None) -> "Figure":
    from kentropy.figures.typical_band import draw_band

    tested = None if log_densities is None else typical.rates(log_densities)
    return draw_band(typical.held_out_rates, tested, typical.lower, typical.upper)
