"""`kentropy archive`: a run in one file."""

import argparse
import sys
from pathlib import Path

_EXAMPLES = """\
Writes the results, the config, the versions and your code and data into a ZIP file, which is an RO-Crate.

examples:
  kentropy archive -o run.zip
  kentropy archive --without-data -o public.zip
  kentropy audit run.zip
  kentropy reproduce run.zip --directory again"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="RUN.zip", help="the file to write")
    add("--without-data", action="store_true", help="leave out your rows, and all that could hold a copy")
    add(
        "-d",
        "--directory",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the run's working folder (this one)",
    )
    add("--license", metavar="URL", help="the licence to state, such as https://spdx.org/licenses/CC-BY-4.0")


def run(args: argparse.Namespace) -> int:
    from kentropy.archives.packing import write_archive

    packed = write_archive(args.directory, args.output, without_data=args.without_data, licence=args.license)
    if args.without_data:
        note = (
            f"It keeps your config, code, row numbers and scores. Files left out: {len(packed.left_out):,}."
        )
    else:
        note = "It holds any data of yours that the run used; --without-data leaves that out."
    size = args.output.stat().st_size / 1e6
    print(f"Wrote {args.output}: {len(packed.members):,} files, {size:.1f} MB.\n{note}", file=sys.stderr)
    return 0
