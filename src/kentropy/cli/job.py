"""What `diverse`, `coreset`, `score` and `curve` all do: open the data, talk to the user, deliver results."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kentropy.cli.destinations import check_destinations
from kentropy.cli.opening import open_data
from kentropy.kernels.base import Kernel
from kentropy.kernels.sequences import abridged
from kentropy.progress import show_progress
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.compiling import announce_compilation
from kentropy.runtime.errors import InputError
from kentropy.shards.listing import list_files
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.output import Output
from kentropy.tables.read import source_name
from kentropy.tables.roles import numbers, weights_in
from kentropy.tables.subsets import Subset, read_subset
from kentropy.tables.write import check_molecules, json_line, write_output, write_stdout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kentropy.shards.whole import Whole

JSON_VERSION = 1
NEGATIVE_DIVERGENCE = (
    "D_K is negative: at this kernel and scale H_K is not concave on this data, so a few central rows can "
    "score better than the data itself. That is no sign of a good fit. Try the Laplace kernel, "
    "or a larger --scale"
)


@dataclass
class Job:
    args: argparse.Namespace
    data: Dataset
    # Data that is read in pieces. `data` then holds a sample of its rows, with these `masses`.
    whole: "Whole | None" = None
    masses: Floats | None = None

    @property
    def size(self) -> int:
        """The number of objects."""
        return len(self.whole or self.data)

    def say(self, *lines: str) -> None:
        """To standard error, where no cell of the user's may act as a terminal's control code."""
        if not self.args.quiet:
            for line in lines:
                print("".join(char if char.isprintable() else " " for char in line), file=sys.stderr)

    def numbers(self, name: str | None) -> Floats | None:
        """A number for each object, from the named column."""
        return None if name is None else numbers(self.data.table, name)[self.data.rows]

    def sample_weight(self) -> Floats | None:
        name = getattr(self.args, "sample_weight", None)
        if self.masses is not None or name is None:
            return self.masses
        return weights_in(self.data.table, name)[self.data.rows]

    def subset(self, path: str) -> Subset:
        """The objects that a file lists."""
        listed = read_subset(path, self.data.table)
        absent = ~np.isin(listed.rows, self.data.rows)
        if absent.any():
            raise InputError(f"{path} lists row {listed.rows[absent][0]}, which could not be measured")
        indices: Indices = np.searchsorted(self.data.rows, listed.rows)
        return Subset(indices, listed.weights)

    def deliver(self, output: Output, facts: dict[str, Any], draw: Callable[[], "Figure"]) -> None:
        """The table goes to `-o`, or to standard output unless `--json` takes its place there."""
        args = self.args
        if args.plot:
            from kentropy.figures.style import house_style, save_figure

            with house_style():
                save_figure(draw(), [args.plot])
        if args.output or not args.json:
            write_output(output, args.output)
        if args.json:
            about = {"version": JSON_VERSION, "file": args.file, "data_rows": len(self.data.table)}
            about |= {"files": self.files()} if self.data.table.files else {}
            write_stdout(json_line(about | {"columns": self._column_uses(), "notes": self.notes()} | facts))

    def files(self) -> list[dict[str, Any]]:
        table = self.data.table
        return [{"file": name, "rows": rows} for name, rows in zip(table.files, table.parts, strict=True)]

    def notes(self) -> list[str]:
        return [*self.data.table.notes, *self.data.description]

    def _column_uses(self) -> list[dict[str, Any]] | None:
        if self.data.encoding is None:
            return None
        return [
            {"name": name, "use": use.kind, "measured": bool(use.width), "filled_blanks": use.blanks}
            for use in self.data.encoding.uses
            for name in use.sources
        ]


@contextmanager
def start(args: argparse.Namespace, summarising: bool = False, in_pieces: bool = False) -> Iterator[Job]:
    """When `summarising`, a table gets the summary kernel, unless the user names a kernel or a scale.

    With `in_pieces`, the job can do without having large data in memory.
    """
    table_kernel = "summary" if summarising and args.scale is None else "laplace"
    names = [args.file, *getattr(args, "more_files", [])]
    paths = list_files(names)
    check_destinations(args, paths)
    with show_progress(False) if args.quiet else announce_compilation():
        with users_code():
            data, whole = open_data(args, paths, table_kernel, in_pieces)
        if getattr(args, "unit", None) and not args.columns:
            data = data.undated()
        for table in filter(None, (args.output, getattr(args, "rest", None))):
            check_molecules(data.table, table)
        job = Job(args, data, whole, None if whole is None else whole.sample.masses)
        sources, files = (
            abridged(list(map(source_name, names)), 4),
            f" in {len(paths):,} files" * (len(paths) > 1),
        )
        job.say(f"{sources}: {len(data.table):,} rows{files}", *(f"  {line}" for line in job.notes()))
        yield job


def users_code() -> redirect_stdout:
    """What a user's own kernel or method prints must not end up among the results."""
    return redirect_stdout(sys.stderr)


def kernel_facts(kernel: Kernel) -> dict[str, Any]:
    return {"kernel": type(kernel).__name__, "scale": kernel.scale}


def kernel_text(kernel: Kernel) -> str:
    from kentropy.kernels.custom import scale_meaning

    is_raised = scale_meaning(kernel) == "power" and kernel.length != 1
    power = f", which raises the similarity to the power 1/{kernel.length:.6g}" if is_raised else ""
    return f"{type(kernel).__name__} kernel, scale {kernel.length:.6g}{power}"


def divergence_lines(value: float, error: float) -> list[str]:
    """D_K as it is, never clipped, with what a reader needs to know about it."""
    if error:
        lines = [f"  divergence D_K: about {value:.4g} (an estimate, standard error {error:.2g})"]
    else:
        lines = [f"  divergence D_K: {value:.6g}"]
    if value < 0:
        within_error = (
            "  The estimate is below 0 by less than twice its standard error, which chance can explain"
        )
        lines.append(within_error if value > -2 * error else f"  {NEGATIVE_DIVERGENCE}")
    return lines
