"""`kentropy audit`: check a results folder without trusting the code that made it."""

import argparse
import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kentropy.audit.ledger import Ledger

_SHOWN_FOR_A_FILE, _SHOWN_CONTRASTS = 5, 20
_CONTRASTS = {
    "config": "The config, here and there (in {other})",
    "inputs": "The data and code files, here and there (in {other})",
    "environment": "The environment, here and there (in {other})",
    "only_here": "New: not in {other}",
    "only_there": "Only in {other}",
}
_EXAMPLES = """\
Checks the hashes, makes generated samples again, recomputes the scores with plain NumPy, proves small
optima by brute force, and checks that the tables and claims follow. It needs nothing but the folder
or archive, and runs none of its code unless you add --trust.

examples:
  kentropy audit
  kentropy audit /media/copy/results
  kentropy audit run.zip
  kentropy audit --against results/published
  kentropy audit --effort 100 --json

Exit status: 0 if all that was checked agrees, 1 if not, 2 if there is no results folder."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("results", nargs="?", default="results", metavar="RESULTS", help="a folder or an archive (results)")
    add("--against", metavar="OTHER", help="also compare every shared cell with another folder or archive")
    add("--data", metavar="FOLDER", help="where the shards are, if this is not the folder of the run")
    add_checking_options(parser)


def add_checking_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rtol", type=_amount, default=1e-5, help="relative tolerance between runs (default: %(default)s)")
    add("--atol", type=_amount, default=1e-7, help="absolute tolerance between runs (default: %(default)s)")
    add(
        "--effort", type=_amount, default=1.0, help="multiplies the limits on what is recomputed (default: 1)"
    )
    add("--trust", action="store_true", help="let the code that comes with the results run")
    add("--json", action="store_true", help="print every finding as JSON")


def _amount(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number from 0 up, not {text!r}")


def run(args: argparse.Namespace) -> int:
    from kentropy.audit.run import audit

    checking = {key: getattr(args, key) for key in ("effort", "rtol", "atol", "trust", "data")}
    return show(audit(args.results, args.against, **checking), args)


def show(ledger: "Ledger", args: argparse.Namespace) -> int:
    """Prints the findings, and returns the exit status."""
    if args.json:
        print(json.dumps(_as_record(ledger, args), indent=2))
    else:
        print("\n".join(_as_lines(ledger, args)))
    return int(bool(ledger.failures))


def _as_record(ledger: "Ledger", args: argparse.Namespace) -> dict[str, object]:
    return {
        "format": 1,
        "passed": not ledger.failures,
        "against": args.against and {"folder": args.against, "rtol": args.rtol, "atol": args.atol},
        "agreed": +ledger.agreed,
        "failures": [finding._asdict() for finding in ledger.failures],
        "differences": {
            kind: [{"subject": each.file, "message": each.message} for each in found]
            for kind, found in ledger.contrasts.items()
        },
        "not_checked": [
            {"file": file, "places": list(filter(None, dict.fromkeys(places))), "message": message}
            for (file, message), places in ledger.unchecked.items()
        ],
    }


def _as_lines(ledger: "Ledger", args: argparse.Namespace) -> Iterator[str]:
    """Failures come last, where a terminal leaves them in view."""
    yield "Agreed"
    yield from (f"  {count:>9,}  {kind}" for kind, count in (+ledger.agreed).items())
    if args.against:
        yield f"  The runs may differ by {args.atol:g} + {args.rtol:g} × |other|."
    if not_checked := ledger.not_checked():
        yield "\nNot checked"
        yield from (f"  {finding}" for finding in not_checked)
    for kind, heading in _CONTRASTS.items():
        if found := ledger.contrasts.get(kind):
            yield f"\n{heading.format(other=args.against)}"
            yield from (f"  {finding}" for finding in found[:_SHOWN_CONTRASTS])
            if len(found) > _SHOWN_CONTRASTS:
                yield f"  and {len(found) - _SHOWN_CONTRASTS:,} more; --json lists them all"
    if not ledger.failures:
        shared = f", and so do the cells shared with {args.against}" if args.against else ""
        yield f"\nPassed: all that was checked agrees{shared}."
        return
    yield "\nDiscrepancies"
    seen: Counter[str] = Counter()
    for finding in ledger.failures:
        seen[finding.file] += 1
        if seen[finding.file] <= _SHOWN_FOR_A_FILE:
            yield f"  {finding}"
    if hidden := sum(max(count - _SHOWN_FOR_A_FILE, 0) for count in seen.values()):
        yield f"  and {hidden:,} more in these files; --json lists them all"
    count = len(ledger.failures)
    yield f"\nFAILED: {count:,} {'discrepancy' if count == 1 else 'discrepancies'}."
