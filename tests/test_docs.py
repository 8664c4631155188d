"""The manual is short, its examples run as they stand, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

import kentropy
from kentropy.pipeline.config import load_schema, resolve_config

ROOT = Path(__file__).parent.parent
MANUAL = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")])
PAGES = [*MANUAL, *sorted(ROOT.glob("examples/*.md")), ROOT / "benchmarks/README.md"]
TUTORIAL = ROOT / "docs/tutorial.md"
# A block's language, the file that it is to be saved as, if any, and its text.
BLOCK = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', re.M | re.S)


def python_blocks(page):
    return [code for language, _, code in BLOCK.findall(page.read_text()) if language == "python"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_manual_is_short():
    words = {str(page.relative_to(ROOT)): len(page.read_text().split()) for page in MANUAL}
    assert {name: count for name, count in words.items() if count > 2500} == {}
    assert sum(words.values()) < 35_000


def test_the_reference_has_every_public_name():
    names = re.findall(r"^::: kentropy\.(\w+)$", (ROOT / "docs/reference.md").read_text(), re.M)
    assert sorted(names) == sorted(kentropy.__all__)


def test_the_tutorial_does_what_it_says(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    said = ""
    for language, file, code in BLOCK.findall(TUTORIAL.read_text()):
        if file:
            (tmp_path / file).write_text(code)
            continue
        done = run(*{"python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}[language], code)
        assert done.returncode == 0, code + done.stdout + done.stderr
        said += done.stdout + done.stderr

    assert 80 <= int(re.search(r"worth about (\d+) random rows", said)[1]) <= 150
    means = re.search(r"^([\d.]+) ([\d.]+)$", said, re.M).groups()
    assert [float(mean) for mean in means] == pytest.approx([26.4, 26.4], abs=0.1)
    assert all((tmp_path / name).exists() for name in ("picks.png", "results/figures/coverage.pdf"))
    coverage = pd.read_csv(tmp_path / "results/tables/coverage.csv").groupby("method").coverage.mean()
    assert list(coverage.sort_values().index) == ["diverse", "random", "coreset"]
    assert "Passed" in said and run("kentropy", "audit", "run.zip").returncode == 0

    grid = pd.read_csv(table := tmp_path / "results/tables/grid.csv", dtype=str)
    assert len(grid) == 24
    grid.loc[0, "divergence"] = "0.5"
    grid.to_csv(table, index=False)
    failed = run("kentropy", "audit")
    assert failed.returncode == 1 and "grid.csv, row 2" in failed.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page) and page != TUTORIAL], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(compile("\n".join(python_blocks(page)), page.name, "exec"), names)
    assert len(names) > 2


def test_configs_in_the_manual_are_valid():
    blocks = [block for page in PAGES for block in BLOCK.findall(page.read_text())]
    documents = [yaml.safe_load(text) for language, _, text in blocks if language == "yaml"]
    # A study's own declaration is the only other YAML.
    configs, schema = [document for document in documents if "steps" not in document], load_schema()
    assert len(configs) > 5
    for config in configs:
        assert resolve_config(config, schema).keys() >= config.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_in_the_manual_exist(page):
    source = "".join(file.read_text() for file in ROOT.glob("src/kentropy/cli/*.py"))
    for line in re.findall(r"kentropy (?!run)[a-z]+ ([^`#|\n]*)", page.read_text()):
        for option in re.findall(r"(?<!\S)--[a-z-]+", line):
            assert option == "--help" or f'"{option}"' in source, option
