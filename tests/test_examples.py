"""The examples run, and each kind of object gets the same rows from Python, the command and the pipeline."""

import csv
import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import kentropy as ke
from kentropy.cli.main import main
from kentropy.tables.objects import load

EXAMPLES = Path(__file__).parents[1] / "examples"
COMMANDS = re.findall(r"\| `kentropy (.*?)`", (EXAMPLES / "README.md").read_text(encoding="utf-8"))
DATASETS = yaml.safe_load((EXAMPLES / "config.yaml").read_text(encoding="utf-8"))["datasets"]


@pytest.mark.parametrize(
    "script", sorted([*EXAMPLES.glob("*.py"), *EXAMPLES.glob("jobs/*.py")]), ids=lambda path: path.stem
)
def test_a_script_prints_its_selection(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out.strip()


def rows_in_python(job, file, kernel, method, at_comparison_scale=False):
    dataset = load(
        file, kernel, table_kernel="summary" if job == "coreset" and not at_comparison_scale else "laplace"
    )
    kernel = (
        ke.Selection.of(dataset.objects, [0], kernel=dataset.kernel).kernel
        if at_comparison_scale
        else dataset.kernel
    )
    return dataset.rows[getattr(ke, job)(dataset.objects, 4, kernel=kernel, method=method).indices].tolist()


@pytest.mark.parametrize("method", ["exact", "search"])
@pytest.mark.parametrize("job", ["diverse", "coreset"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_gives_pythons_rows(command, job, method, capsys, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    _, file, *options = command.split()
    assert main([job, file, *options, "--method", method]) == 0
    rows = [int(record["row"]) for record in csv.DictReader(capsys.readouterr().out.splitlines())]
    assert sorted(rows) == rows_in_python(job, file, options[-1] if "--kernel" in options else None, method)


def test_the_pipeline_gives_pythons_rows(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("results", ".snakemake"))
    monkeypatch.chdir(tmp_path / "examples")
    targets = [f"results/selections/{dataset['name']}.jsonl" for dataset in DATASETS]
    done = subprocess.run([sys.executable, "-m", "kentropy", "run", *targets], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for dataset, target in zip(DATASETS, targets, strict=True):
        lines = Path(target).read_text().splitlines()
        cells = {cell.get("method"): cell for cell in map(json.loads, lines)}
        assert cells["coreset"]["indices"] == rows_in_python(
            "coreset", dataset["file"], dataset.get("kernel"), "auto", at_comparison_scale=True
        )
