"""The arguments that `diverse` and `coreset` share. Imports nothing heavy, so that --help is quick."""

import argparse

from kentropy.cli.options import add_data, add_results, add_seed, positive_number, whole_number


def add_selection(parser: argparse.ArgumentParser, count: str) -> None:
    """What `diverse` and `coreset` have in common."""
    add = parser.add_argument
    add("-n", type=whole_number, required=True, metavar="N", help=count)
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
    add_data(parser)
    add_results(parser, "the selection over the data")
