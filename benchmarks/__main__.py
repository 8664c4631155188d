"""Run benchmark suites, each in a process of its own, and print their table."""

import argparse
import pkgutil
import subprocess
import sys
from importlib import import_module

from benchmarks import report, suites
from benchmarks.publish import publish

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)"
    )
    parser.add_argument("--publish", action="store_true", help="measure nothing; publish the last results")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"no suite is called {unknown.pop()}")
    if args.publish:
        publish(SUITES)
        return 0
    if args.here:
        rows = []
        for row in import_module(f"benchmarks.suites.{args.here}").run():
            print(report.line(row), flush=True)
            rows.append(row)
        report.save(args.here, rows)
        return 0

    names = args.suites or SUITES
    failed = [name for name in names if subprocess.call([sys.executable, "-m", "benchmarks", "--here", name])]
    print("\nTargets missed, worst ratio first:\n")
    print(report.table(report.missed([name for name in names if name not in failed])))
    if failed:
        print(f"\nThese suites failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


sys.exit(main())
