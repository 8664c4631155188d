"""`kentropy score`."""

import argparse

from kentropy.cli import options

_EXAMPLES = """\
examples:
  kentropy score penguins.csv
  kentropy score spring.csv autumn.csv
  kentropy score penguins.csv --subset picks.csv --plot picks.png
  kentropy score penguins.csv --subset row-numbers.txt --draws 100 --json

Prints CSV, one measure a line. The default scale depends on the data alone, so subsets can be compared.
Several files are one data set. The summary also gives the effective count of each, on the same terms."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add(
        "--subset",
        metavar="OUT",
        help="an earlier output, a list of row numbers, or rows or IDs copied from FILE",
    )
    add(
        "--draws",
        type=options.whole_number,
        help="how many random subsets to compare (default: 20, or down to 5 where they take long)",
    )
    options.add_seed(parser)
    options.add_sample_weight(parser)
    options.add_plot_columns(parser)
    options.add_data(parser)
    options.add_results(parser, "the subset over the data")


def run(args: argparse.Namespace) -> int:
    from kentropy.cli.scoring import score

    return score(args)
