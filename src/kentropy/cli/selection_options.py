"""The arguments that `diverse` and `coreset` share. Imports nothing heavy, so that --help is quick."""

import argparse
from contextlib import suppress
from pathlib import Path

from kentropy.cli.options import add_data, add_results, add_seed, positive_number


def count_or_share(text: str) -> int | float:
    """A share is written 20% or 0.2."""
    if text.strip().isdecimal():
        return int(text)
    with suppress(ValueError):
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 < share < 1 or (share == 1 and text.endswith("%")):
            return share
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more, or a share such as 20%")


def add_selection(parser: argparse.ArgumentParser, count: str, needs_count: bool = True) -> None:
    """What `diverse` and `coreset` have in common."""
    add = parser.add_argument
    add(
        "-n", type=count_or_share, required=needs_count, metavar="N", help=f"{count}, or a share such as 20%%"
    )
    add(
        "--method",
        default="auto",
        metavar="M",
        help="auto (exact where that is quick, else search), exact, search or fast; a baseline: random, "
        "farthest_point, k_medoids, herding, support_points, dpp, dpp_greedy, kde or kde_in_sample; "
        "or your own FILE.py:FUNCTION",
    )
    add(
        "--time-limit",
        type=positive_number,
        metavar="SECONDS",
        help="stop searching then, with the best so far",
    )
    add_seed(parser)
    add("--keep", metavar="OUT", help="an earlier output to extend; its rows count toward N")
    add("--groups", metavar="COLUMN", help="share the N rows among this column's values")
    add("--quotas", metavar="Q", help="proportional (the default), equal, or counts such as north=4,south=6")
    add("--unit", metavar="COLUMN", help="pick rows that share this column's value together; N counts these")
    add("--rest", type=Path, metavar="OUT", help="also write the rows that were not picked")
    add("--assign", type=Path, metavar="OUT", help="also write each row's nearest pick and its distance")
    add_data(parser)
    add_results(parser, "the selection over the data")
