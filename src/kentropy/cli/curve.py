"""`kentropy curve`."""

import argparse
from typing import Any

from kentropy.cli import options

_EXAMPLES = """\
examples:
  kentropy curve records.csv --plot curve.png
  kentropy curve records.csv -n 1000 --method fast
  kentropy curve penguins.csv --job diverse --sizes 5,10,20,40

Prints CSV, one size a line, all scored at one scale. Choose N where the curve flattens."""
_LARGEST = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("--job", choices=("coreset", "diverse"), default="coreset", help="what to pick (default: coreset)")
    sizes = parser.add_mutually_exclusive_group().add_argument
    sizes(
        "-n", type=options.whole_number, metavar="N", help=f"double from 1 up to this (default: {_LARGEST})"
    )
    sizes("--sizes", type=_listed_sizes, metavar="A,B", help="just these sizes")
    add("--method", choices=options.SOLVERS, default="search", help="(default: search)")
    options.add_seed(parser)
    options.add_sample_weight(parser)
    options.add_data(parser)
    options.add_results(parser, "the curve")


def _listed_sizes(text: str) -> list[int]:
    return sorted({options.whole_number(size) for size in text.split(",")})


def run(args: argparse.Namespace) -> int:
    from kentropy.api.curves import score_curve
    from kentropy.api.purposes import setting_for
    from kentropy.api.selection import Selection
    from kentropy.cli.job import NEGATIVE_DIVERGENCE, kernel_facts, kernel_text, start, users_code
    from kentropy.tables.output import Output

    with start(args, summarising=args.job == "coreset") as job, users_code():
        data, masses = job.data, job.sample_weight()
        largest = min(_LARGEST, len(data)) if args.n is None else args.n
        sizes = args.sizes or sorted({2**power for power in range(largest.bit_length())} | {largest})
        if args.job == "coreset":
            kernel = setting_for(data.objects, data.kernel, masses).kernel
        else:
            kernel = Selection.of(data.objects, [0], kernel=data.kernel).kernel
        points = score_curve(
            data.objects,
            sizes,
            job=args.job,
            kernel=kernel if args.job == "coreset" else data.kernel,
            method=args.method,
            seed=args.seed,
            sample_weight=masses,
        )

    score = "divergence" if args.job == "coreset" else "effective_count"
    job.say(f"Scored {len(points)} size(s); method {args.method}, {kernel_text(kernel)}")
    if any(point.standard_error for point in points):
        job.say("  a divergence with a standard error is an estimate")
    if any(point.score < -2 * point.standard_error for point in points):
        job.say(f"  {NEGATIVE_DIVERGENCE}")

    def draw() -> Any:
        from kentropy.figures.picks import draw_curve

        return draw_curve(
            sizes, [point.score for point in points], [point.standard_error for point in points], args.job
        )

    output = Output(["n", "picked", score, "standard_error"], [list(point) for point in points])
    facts = {"command": "curve", "job": args.job, "method": args.method, "seed": args.seed}
    job.deliver(output, facts | kernel_facts(kernel) | {"curve": output.records()}, draw)
    return 0
