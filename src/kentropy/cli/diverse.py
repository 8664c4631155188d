"""`kentropy diverse`."""

import argparse

from kentropy.cli.selection_options import add_selection

_EXAMPLES = """\
examples:
  kentropy diverse penguins.csv -n 10 --plot picks.png
  kentropy diverse nile.csv -n 5 --columns volume --scale 100 --method exact
  kentropy diverse penguins.csv -n 12 --groups species --quotas equal -o first.csv
  kentropy diverse penguins.csv -n 20 --keep first.csv

Prints CSV: row (0-based among the data rows), weight, then the row's own cells."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_selection(parser, "how many rows to pick")
    parser.add_argument(
        "--quality", metavar="COLUMN", help="a score in nats; its mean is added to the entropy"
    )


def run(args: argparse.Namespace) -> int:
    from kentropy.cli.selecting import select

    return select("diverse", args)
