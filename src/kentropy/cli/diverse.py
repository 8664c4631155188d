"""`kentropy diverse`."""

import argparse

from kentropy.cli.options import positive_number
from kentropy.cli.selection_options import add_selection

_EXAMPLES = """\
examples:
  kentropy diverse penguins.csv -n 10 --plot picks.png
  kentropy diverse nile.csv -n 5 --columns volume --scale 100 --method exact
  kentropy diverse penguins.csv -n 12 --groups species --quotas equal -o first.csv
  kentropy diverse penguins.csv -n 20 --keep first.csv
  kentropy diverse vendor.smi -n 50 --unlike owned.smi
  kentropy diverse posts.txt --kernel tfidf --min-distance 0.6 --assign copies.csv

Prints CSV: row (0-based among the data rows), weight, then the row's own cells."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_selection(parser, "how many rows to pick", needs_count=False)
    parser.add_argument(
        "--min-distance",
        type=positive_number,
        metavar="D",
        help="in place of -n: picks at least D apart, with every row nearer than D to one",
    )
    parser.add_argument("--unlike", metavar="FILE", help="also pick far from the objects in this file")
    parser.add_argument(
        "--quality", metavar="COLUMN", help="a score in nats; its mean is added to the entropy"
    )


def run(args: argparse.Namespace) -> int:
    from kentropy.cli.selecting import select

    return select("diverse", args)
