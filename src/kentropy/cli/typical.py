"""`kentropy typical`."""

import argparse

from kentropy.cli import options

_EXAMPLES = """\
examples:
  kentropy typical penguins.csv --plot band.png
  kentropy typical new.csv --reference trusted.csv --coverage 0.99
  kentropy typical scores.csv --log-density logp --dimension 784 --reference held_out.csv

Prints CSV, most atypical first: row (0-based among the data rows), verdict (too likely or too unlikely),
atypicality (above 1 outside the band), p_value, rate (-log p / d, in nats), then the row's own cells."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add(
        "--reference",
        metavar="FILE",
        help="rows known to be normal, which set the band (default: FILE itself)",
    )
    add(
        "--coverage",
        type=float,
        default=0.9,
        metavar="C",
        help="share of normal rows in the band (default: 0.9)",
    )
    add("--all", action="store_true", help="print every row in the file's order, typical ones too")
    density = parser.add_mutually_exclusive_group().add_argument
    density(
        "--model",
        choices=("mixture", "flow"),
        default="mixture",
        help="the density to fit (default: mixture)",
    )
    density(
        "--log-density",
        nargs="?",
        const="",
        metavar="COLUMN",
        help="fit nothing: read natural log-densities from this column, or from the file's only one",
    )
    add("--dimension", type=options.whole_number, metavar="D", help="coordinates behind each --log-density")
    options.add_seed(parser)
    options.add_data(parser, kernels=False)
    options.add_results(parser, "the rates against the band")


def run(args: argparse.Namespace) -> int:
    from kentropy.cli.flagging import flag

    return flag(args)
