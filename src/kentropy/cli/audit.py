"""`kentropy audit`: check a results folder without trusting the code that made it."""

import argparse
import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kentropy.audit.ledger import Ledger

_SHOWN_FOR_A_FILE = 5
_EXAMPLES = """\
Checks the hashes, makes generated samples again, recomputes the scores with plain NumPy, proves small
optima by brute force, and checks that the tables and claims follow. It needs nothing but the folder.

examples:
  kentropy audit
  kentropy audit /media/copy/results
  kentropy audit --against results/published
  kentropy audit --effort 100 --json

Exit status: 0 if all that was checked agrees, 1 if not, 2 if there is no results folder."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("results", nargs="?", default="results", metavar="RESULTS", help="the folder (default: results)")
    add("--against", metavar="OTHER", help="also compare every number with another results folder")
    add("--rtol", type=_amount, default=1e-5, help="relative tolerance for --against (default: %(default)s)")
    add("--atol", type=_amount, default=1e-7, help="absolute tolerance for --against (default: %(default)s)")
    add(
        "--effort", type=_amount, default=1.0, help="multiplies the limits on what is recomputed (default: 1)"
    )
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

    ledger = audit(args.results, args.against, effort=args.effort, rtol=args.rtol, atol=args.atol)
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
        yield f"  The folders may differ by {args.atol:g} + {args.rtol:g} × |other|."
    if not_checked := ledger.not_checked():
        yield "\nNot checked"
        yield from (f"  {finding}" for finding in not_checked)
    if not ledger.failures:
        yield "\nPassed: all that was checked agrees."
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
