"""`kentropy run`: the pipeline, in any folder."""

import argparse
import os
import re
import sys
from pathlib import Path

from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError
from kentropy.store.layout import workflow_home

FORWARDS = True
_STARTERS = {"default": "config.yaml", "tiny": "configs/tiny.yaml", "paper": "configs/paper.yaml"}
# On a cluster, --cores would cap the whole sweep at this machine's count.
_SETS_CORES = re.compile(r"-[a-z]*[cj](\d*|all)|--(cores|jobs|profile|executor)(=.*)?|-e")
_WANTS_DETAIL = re.compile(r"-[a-z]*n[a-z]*|--dry-?run|--verbose|--debug(-dag)?|--logger(=.*)?")
_EXAMPLES = """\
Reads config.yaml in this folder, if there is one, and writes results/.
Every other argument goes to Snakemake, which uses all cores unless told otherwise.

examples:
  kentropy run                             every table and figure, and results/report.html
  kentropy run --init                      write a config.yaml to edit
  kentropy run --defaults                  every config key, with its meaning and default
  kentropy run draw_worked_example         one figure; --list-target-rules names them
  kentropy run sweep --configfile my.yaml  the grid alone, with another config
  kentropy run --dry-run                   what would run, and why
  kentropy run --verbose                   all that Snakemake says, in place of progress
  kentropy run sweep --profile slurm       on a cluster"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "kentropy run [--init [STARTER] | --defaults] [TARGET ...] [Snakemake's options]"
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "--init", nargs="?", const="default", choices=_STARTERS, help="write a starter config.yaml, and stop"
    )
    parser.add_argument("--defaults", action="store_true", help="print every config key, and stop")


def run(args: argparse.Namespace) -> int:
    if args.defaults:
        from kentropy.pipeline.config import describe_defaults, load_schema

        print("\n".join(describe_defaults(load_schema())).lstrip())
        return 0
    if args.init is None:
        _check_configs(args.forwarded)
        # Snakemake takes over this process, so that signals reach it directly.
        os.execv(sys.executable, snakemake_command(args.forwarded))
    if args.forwarded:
        raise InputError(f"--init takes no other arguments, but got {' '.join(args.forwarded)}")
    if Path("config.yaml").exists():
        raise InputError("config.yaml already exists; move it away first")
    with atomic_path("config.yaml") as path:
        path.write_bytes((workflow_home() / _STARTERS[args.init]).read_bytes())
    print("Wrote config.yaml. Edit it, then: kentropy run", file=sys.stderr)
    return 0


def _check_configs(arguments: list[str]) -> None:
    from kentropy.pipeline.config import check_file

    parser = argparse.ArgumentParser("kentropy run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    parser.add_argument("--directory", "-d", default=".")
    given = parser.parse_known_args(arguments)[0]
    for path in given.configfile or Path(given.directory).glob("config.yaml"):
        if not Path(path).exists():
            raise InputError(f"there is no config file {path}. Targets go before --configfile")
        check_file(path)


def snakemake_command(arguments: list[str]) -> list[str]:
    """`--profile slurm` means the shipped profile, unless this folder has one of that name."""
    home = workflow_home()
    arguments = [part for argument in arguments for part in _split_profile(argument)]
    for position, name in enumerate(arguments[1:], start=1):
        shipped = home / "workflow" / "profiles" / name
        if arguments[position - 1] == "--profile" and shipped.is_dir() and not Path(name).exists():
            arguments[position] = str(shipped)
    # Left to look for the profile, Snakemake would take any `default` or `profiles/default` in this folder.
    options = ["--workflow-profile", str(home / "profiles/default"), "--snakefile", str(home / "Snakefile")]
    if "SNAKEMAKE_PROFILE" not in os.environ and not any(map(_SETS_CORES.fullmatch, arguments)):
        options = ["--cores", "all", *options]
    if not any(map(_WANTS_DETAIL.fullmatch, arguments)):
        options = ["--logger", "kentropy", *options]
    # -P keeps the folder's own Python files from shadowing installed modules.
    return [sys.executable, "-P", "-m", "snakemake", *options, *arguments]


def _split_profile(argument: str) -> list[str]:
    return argument.split("=", 1) if argument.startswith("--profile=") else [argument]
