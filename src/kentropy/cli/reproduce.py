"""`kentropy reproduce`: run an archive again, and compare."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from kentropy.cli.audit import add_checking_options, show
from kentropy.cli.run import snakemake_command
from kentropy.store.layout import MANIFEST, RESULTS

_EXAMPLES = """\
Runs the archive's config in an empty folder, audits the new results, and compares them with the archive's.

examples:
  kentropy reproduce run.zip --directory again
  kentropy reproduce run.zip --directory again --trust          it has code, which you have read
  kentropy reproduce public.zip --directory again --data data/  it was written --without-data

Exit status: 0 if the results agree, 1 if not, 2 if the archive cannot or may not be run."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("against", metavar="RUN.zip", help="an archive from `kentropy archive`")
    add(
        "-d",
        "--directory",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new or empty folder to run it in",
    )
    add("--data", type=Path, metavar="FOLDER", help="where to find data files that the archive leaves out")
    add("-c", "--cores", type=int, metavar="N", help="how many cores to use (default: all)")
    add_checking_options(parser)


def run(args: argparse.Namespace) -> int:
    from kentropy.archives.reproducing import prepare
    from kentropy.audit.archive import open_archive
    from kentropy.audit.run import audit

    with open_archive(args.against) as archive:
        prepared = prepare(archive, args.directory, trust=args.trust, data=args.data)
    for name in prepared.dropped:
        print(
            f"The data set {name!r} is not run, since the archive lacks its file; see --data.",
            file=sys.stderr,
        )
    options = ["--directory", str(args.directory.resolve()), "--cores", str(args.cores or "all")]
    command = snakemake_command([*options, "--", *prepared.targets])
    status = subprocess.run(command, env=os.environ | prepared.variables, stdout=sys.stderr).returncode
    if not (args.directory / MANIFEST).exists():
        return status or 1
    checking = {"effort": args.effort, "rtol": args.rtol, "atol": args.atol, "trust": args.trust}
    checking["data"] = args.directory
    return show(audit(args.directory / RESULTS, args.against, whole=not prepared.dropped, **checking), args)
