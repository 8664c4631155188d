"""Tables and the example paper, built by pdflatex and read back from the PDF."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from kentropy.pipeline.paper.jobs import build_paper
from kentropy.runtime.errors import InputError
from kentropy.store.tables import read_tables, write_table

pytestmark = pytest.mark.latex
ROOT = Path(__file__).parents[2]
ARTICLE = r"""\documentclass[%s]{article}\usepackage{array,booktabs,graphicx,longtable}\begin{document}
%s
\end{document}"""


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def built(body, options="", files=()):
    """The text of the PDF. Nothing may stick out of the page or be missing from a font."""
    Path("a.tex").write_text(ARTICLE % (options, body))
    build_paper([], ["a.pdf"], "a.tex", ["a.tex", *files])
    assert not re.findall(
        r"Overfull.*|Float too large.*|Missing character.*", Path("logs/latex.log").read_text()
    )
    return output("pdftotext", "-layout", "a.pdf", "-")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("options", ["onecolumn", "twocolumn", "twocolumn,12pt"])
def test_every_published_table_fits_the_page(options):
    published = (ROOT / "results/published/tables").glob("*.tex")
    tables = read_tables(path.with_suffix(".csv") for path in published)
    for name, table in tables.items():
        write_table(table, f"{name}.tex")
    text = built("\n\n".join(rf"\input{{{name}}}" for name in tables), options, [f"{n}.tex" for n in tables])
    assert len(re.findall(r"\b(?:holds|differs) +\w", text)) >= len(tables["claims"]) > 100


def test_awkward_tables_fit_and_a_long_one_repeats_its_heading():
    letters = [chr(code) for code in [*range(33, 0x180), *range(0x391, 0x3CA), 0x4E2D, 0x1F600]]
    tables = {
        "letters": pd.DataFrame({"letter": [f"[{letter}*" for letter in letters], "x": -float("inf")}),
        "wide": pd.DataFrame({"name": ["W" * 90] * 60} | {f"column_{at}": -1e-20 / 7 for at in range(25)}),
        "short": pd.DataFrame({f"column_{at}": [at / 7] for at in range(40)}),
        "empty": pd.DataFrame(),
        "headings": pd.DataFrame(columns=["a", "b"]),
    }
    for name, table in tables.items():
        write_table(table, f"{name}.tex")
    body = r"{\def\longcaption{Every glyph}\input{letters}}" + "".join(
        f"\n\n\\input{{{n}}}" for n in [*tables][1:]
    )
    text = built(body, "twocolumn", [f"{name}.tex" for name in tables])
    assert text.count("Table 1: Every glyph") == 1 and text.count("letter") > 5 and "U+4E2D" in text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (r"\unquoted", r"a.tex:2: Undefined control sequence.\nl.2 \\unquoted"),
        (r"\input{mine}", "listed in paper.files"),
        (r"See \ref{nothing}.", "Reference `nothing'"),
    ],
)
def test_a_fault_in_the_source_is_named_and_leaves_no_pdf(body, message):
    Path("mine.tex").write_text("Mine")
    with pytest.raises(InputError, match=message):
        built(body)
    assert not Path("a.pdf").exists()


def test_a_bibliography_is_made_and_the_bytes_repeat():
    Path("b.bib").write_text("@misc{it, title={Cited work}, key={it}}")
    body = r"\cite{it}\bibliographystyle{plain}\bibliography{b}"
    assert "Cited work" in built(body, files=["b.bib"])
    first = Path("a.pdf").read_bytes()
    built(body, files=["b.bib"])
    assert Path("a.pdf").read_bytes() == first


def test_one_scale_and_one_command_update_the_example_paper():
    for name in ("config.yaml", "article.tex"):
        shutil.copy(ROOT / "examples/paper" / name, name)

    def run(old="", new=""):
        """The paper's text, and the results that were written anew."""
        Path("config.yaml").write_text(Path("config.yaml").read_text().replace(old, new))
        before = {path: path.stat().st_mtime_ns for path in Path("results").rglob("*.*")}
        output(sys.executable, "-m", "kentropy", "run")
        assert not re.findall("Overfull.*|LaTeX Warning.*", Path("logs/latex.log").read_text())
        files = [path for path in Path("results").rglob("*.*") if path.stat().st_mtime_ns != before.get(path)]
        return " ".join(output("pdftotext", "results/paper/article.pdf", "-").split()), files

    def in_table():
        grid = pd.read_csv("results/tables/grid.csv").query("method == 'random' and n == 4")
        return f"{grid.groupby('family').divergence.mean()['heavy_tails']:.2f} ±"

    first, cell = run()[0], in_table()
    # The entropies are the essay's, and the title is that of the figure.
    assert "entropy is 1.346 nats" in first and "Laplace similarity, = 0.3" in first.replace("ℓ ", "")
    second = run("&scale 0.3", "&scale 1.5")[0]
    assert "entropy is 0.6928 nats" in second and "Laplace similarity, = 1.5" in second.replace("ℓ ", "")
    assert cell in first and in_table() in second and in_table() != cell and "ℓ = 0.3" not in second
    output(sys.executable, "-m", "kentropy", "audit")

    third, files = run("font: DejaVu Serif", "font: STIXGeneral")
    remade = {path.parent.name for path in files if path.suffix not in (".json", ".html")}
    assert remade == {"figures", "paper"} and not any(path.suffix == ".tex" for path in files)
    assert "STIX" in output("pdffonts", "results/paper/article.pdf") and in_table() in third

    output(sys.executable, "-m", "kentropy", "archive", "-o", "run.zip")
    output(sys.executable, "-m", "kentropy", "reproduce", "run.zip", "--directory", "empty", "--trust")
    for name in ("results/paper/article.pdf", "results/numbers.tex", "results/tables/grid.csv"):
        assert Path("empty", name).read_bytes() == Path(name).read_bytes()
