"""The arguments that several subcommands share. Imports nothing heavy, so that --help is quick."""

import argparse
import math
import re
from pathlib import Path
from typing import Any

from kentropy.kernels.registry import KERNEL_HELP
from kentropy.tables.options import NAMED_SEPARATORS

SOLVERS = ("auto", "exact", "search", "fast")


def whole_number(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return value


def _separator(text: str) -> str:
    separator = NAMED_SEPARATORS.get(text, text)
    if len(separator) != 1 or separator in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one character, 'tab' or 'space'")
    return separator


def _named_numbers(text: str) -> list[tuple[str, float]]:
    """From a=2,b=0.5. What stands before = may itself hold commas."""
    pair = r"(.+?)=([^,=]+)(?:,|$)"
    if not text or re.sub(pair, "", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form COLUMN=NUMBER,COLUMN=NUMBER")
    return [(name.strip(), positive_number(number)) for name, number in re.findall(pair, text)]


def add_data(parser: argparse.ArgumentParser, kernels: bool = True) -> None:
    """The file, how to read it, and what in it to measure."""
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, Excel, Parquet, JSON Lines, .npy, ...; a folder; - for stdin"
    )
    if kernels:
        parser.add_argument(
            "more_files", nargs="*", metavar="FILE", help="further files of the same data set"
        )
    add = parser.add_argument_group("what is measured").add_argument
    add(
        "--columns",
        action="append",
        metavar="A,B",
        help="measure just these; A:D is a range and 'x*' a wildcard (default: all but IDs and free text)",
    )
    add("--ignore", action="append", default=[], metavar="A,B", help="carry these along unmeasured")
    named: dict[str, Any] = {"type": _named_numbers, "action": "extend", "default": []}
    add("--circular", metavar="A=360", help="a column that wraps round, and its period", **named)
    add(
        "--position",
        action="append",
        metavar="LAT,LON",
        help="measure these degrees by distance on the ground (default: columns named like lat and lon)",
    )
    add("--no-position", action="store_const", const=[], dest="position", help="measure lat and lon apart")
    if kernels:
        add("--column-weights", metavar="A=2,B=0.5", help="multiply these columns' differences", **named)
        add("--kernel", metavar="NAME", help=KERNEL_HELP)
        add(
            "--scale",
            type=positive_number,
            metavar="L",
            help="the kernel's length scale (default: from the data)",
        )
        add(
            "--standardise",
            action=argparse.BooleanOptionalAction,
            help="put numeric columns in standard deviations (default: for a table with several columns)",
        )
    else:
        parser.set_defaults(kernel=None, scale=None, standardise=None, column_weights=[])
    add = parser.add_argument_group("how the file is read (by default, worked out from it)").add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add(
        "--header-rows",
        type=whole_number,
        metavar="N",
        help="rows above the data; the first names the columns",
    )
    add("--transpose", action="store_true", help="the file has one sample in each column")
    add(
        "--quotes",
        action=argparse.BooleanOptionalAction,
        help="whether quotes enclose cells, or are plain text",
    )
    add(
        "--comments",
        action=argparse.BooleanOptionalAction,
        help="whether lines that start with # are skipped",
    )
    add("--separator", type=_separator, metavar="CHAR", help="one character, 'tab' or 'space'")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    add("--dates", choices=("day-first", "month-first"), help="how to read 01/02/2024")
    add("--missing", action="append", default=[], metavar="TEXT", help="a cell such as -999 that means blank")
    add("--keep-extremes", action="store_true", help="a far value such as -9999 is data, not a blank")
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")


def add_sample_weight(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sample-weight", metavar="COLUMN", help="how much each row of the data counts")


def add_plot_columns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plot-columns",
        action="store_true",
        help="make --plot show each column's distribution beside the data's",
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=whole_number, default=0, help="the same seed gives the same answer (default: 0)"
    )


def add_results(parser: argparse.ArgumentParser, plot: str) -> None:
    add = parser.add_argument_group("results").add_argument
    add(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help=".csv, .tsv, .xlsx, .parquet, .jsonl or .json; .smi or .sdf for molecules",
    )
    add("--plot", type=Path, metavar="PNG", help=f"draw {plot} (.png, .pdf or .svg)")
    add("--json", action="store_true", help="print one JSON object for scripts")
    add("-q", "--quiet", action="store_true", help="no summary and no progress")
