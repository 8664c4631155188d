"""`kentropy new`: a working study in the user's folder, to be edited."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kentropy.runtime.errors import InputError
from kentropy.store.layout import USERS_STUDIES, workflow_home

_PLACEHOLDER = "my_study"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=["study"], help="what to write")
    parser.add_argument("name", help=f"its name, and that of its folder in {USERS_STUDIES}/")
    parser.epilog = "It has a table, a figure, a claim and a check for the audit. `kentropy run` runs it."


def run(args: argparse.Namespace) -> int:
    from kentropy.pipeline.choosing import refuse_taken_name

    folder = Path(USERS_STUDIES, args.name)
    if folder.exists():
        raise InputError(f"{folder} already exists; choose another name")
    refuse_taken_name(args.name)
    folder.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".partial-") as staging:
        (partial := Path(staging, args.name)).mkdir()
        for template in filter(Path.is_file, (workflow_home() / "workflow/templates/study").iterdir()):
            text = template.read_text(encoding="utf-8").replace(_PLACEHOLDER, args.name)
            (partial / template.name.replace(_PLACEHOLDER, args.name)).write_text(text, encoding="utf-8")
        partial.rename(folder)
    advice = f"If config.yaml lists `studies`, add {args.name} there."
    print(f"Wrote {folder}/. See its figure with: kentropy run draw_{args.name}\n{advice}", file=sys.stderr)
    return 0
