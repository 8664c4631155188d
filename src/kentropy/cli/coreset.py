"""`kentropy coreset`."""

import argparse

from kentropy.cli import options
from kentropy.cli.selection_options import add_selection

_EXAMPLES = """\
examples:
  kentropy coreset records.csv -n 100 -o coreset.csv --plot coreset.png
  kentropy coreset survey.xlsx -n 50 --sample-weight households --groups region
  kentropy coreset records.csv -n 500 --equal-weights --plot columns.png --plot-columns
  kentropy coreset records.csv -n 80% --equal-weights -o train.csv --rest test.csv
  kentropy coreset hourly.csv -n 12 --unit day --assign calendar.csv
  kentropy coreset vectors.npy -n 50 --purpose prototypes --json
  cat records.csv | kentropy coreset - -n 20 --method k_medoids

Prints CSV: row (0-based among the data rows), weight (they sum to 1), then the row's own cells."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_selection(parser, "the most rows to pick")
    options.add_sample_weight(parser)
    parser.add_argument(
        "--purpose",
        choices=("summary", "prototypes"),
        help="rows that stand in for the data (the default), or rows to label or to show",
    )
    parser.add_argument(
        "--equal-weights", action="store_true", default=None, help="exactly N rows, each weighing 1/N"
    )
    options.add_plot_columns(parser)


def run(args: argparse.Namespace) -> int:
    from kentropy.cli.selecting import select

    return select("coreset", args)
