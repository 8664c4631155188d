"""The jobs that write numbers.tex and the chosen tables, and that build the PDF from them."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kentropy.pipeline.paper.numbers import macro
from kentropy.pipeline.paper.steps import at_key
from kentropy.pipeline.paper.tables import chosen_table
from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError
from kentropy.store.provenance import write_text
from kentropy.store.tables import read_tables

_INSTALL = "apt-get install --no-install-recommends latexmk texlive-latex-recommended"
# With no date, file name or identifier in it, the same inputs give the same PDF.
_REPEATABLE = r"\pdfinfoomitdate=1\pdftrailerid{}\pdfsuppressptexinfo=-1\relax"
_LATEXMK = ["-norc", "-pdf", "-Werror", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
_PROBLEM = re.compile(r"^(?:!|\S+:\d+:|l\.\d+|LaTeX Warning: (?:Reference|Citation|Label `)).*", re.M)
_LOG = Path("logs/latex.log")


def typeset_numbers(inputs: Sequence[str], outputs: Sequence[str], numbers: Mapping[str, Any]) -> None:
    tables, lines = read_tables(inputs), []
    for name, number in numbers.items():
        with at_key(f"numbers.{name}"):
            lines.append(f"{macro(name, number, tables)} % {' '.join(number['value'].split())}\n")
    write_text(outputs[0], "".join(lines))


def typeset_tables(
    inputs: Sequence[str], outputs: Sequence[str], tables: Mapping[str, Any], names: Mapping[str, str]
) -> None:
    stored = read_tables(inputs)
    for (name, spec), path in zip(tables.items(), outputs, strict=True):
        with at_key(f"tables.{name}"):
            write_text(path, chosen_table(spec, stored[spec["from"]], names))


def build_paper(inputs: Sequence[str], outputs: Sequence[str], source: str, files: Sequence[str]) -> None:
    """LaTeX runs among copies of the declared files, so that it reads none whose edits would go unnoticed."""
    if not shutil.which("latexmk"):
        raise InputError(f"building {source} needs latexmk and pdflatex. On Debian or Ubuntu: {_INSTALL}")
    with TemporaryDirectory() as temporary:
        for path in [*inputs, *files]:
            Path(temporary, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(temporary, path))
        _run_latex(Path(temporary), Path(source))
        with atomic_path(outputs[0]) as partial:
            shutil.copyfile(Path(temporary, source).with_suffix(".pdf"), partial)


def _run_latex(root: Path, source: Path) -> None:
    """From the source's own folder, as its author would. `results/` is found from anywhere."""
    search = os.pathsep.join([".", str(root), os.environ.get("TEXINPUTS", "")])
    done = subprocess.run(
        ["latexmk", *_LATEXMK, "-file-line-error", f"-usepretex={_REPEATABLE}", source.name],
        cwd=root / source.parent,
        env=os.environ | {"TEXINPUTS": search, "max_print_line": "1000"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    log = (root / source).with_suffix(".log")
    text = log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""
    write_text(_LOG, text + done.stderr)
    if done.returncode:
        problems = _PROBLEM.findall(text)[:4] or done.stderr.strip().splitlines()[-4:]
        is_missing = "not found" in " ".join(problems) or "I couldn't open" in done.stdout
        hint = " A file of your own has to be listed in paper.files." if is_missing else ""
        raise InputError("\n".join([f"LaTeX could not build {source}; {_LOG} has its log.{hint}", *problems]))
