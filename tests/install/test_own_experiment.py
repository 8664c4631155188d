"""A researcher's own experiment, from a clean install in an empty folder."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

HERE = Path(__file__).parent
CALLER = """
import kentropy

onsuccess:
    open("told", "w").close()

module selections:
    snakefile: kentropy.snakefile()
    config: {"datasets": [{"name": "it", "bundled": "iris", "size": 5}], "studies": ["grid"]}

use rule * from selections as kentropy_*

rule all:
    default_target: True
    input: rules.kentropy_all.input
"""


@pytest.fixture(scope="module")
def run(wheel, tmp_path_factory):
    """Runs a program of a new environment, and gives what it printed."""
    environment = tmp_path_factory.mktemp("environment")
    uv = [sys.executable, "-m", "uv"]
    subprocess.run([*uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    install = [*uv, "pip", "install", "--quiet", "--system-certs", "--compile-bytecode"]
    subprocess.run([*install, "--python", environment, wheel], check=True)

    def run(folder, program, *arguments, status=0):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [environment / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        assert done.returncode == status, (done.stdout + done.stderr)[-3000:]
        return done.stdout + done.stderr

    return run


def table(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def cells_solved(folder):
    """Since the last call."""
    solved = 0
    for log in folder.glob("logs/solve_batch/*/*.log"):
        solved += int(log.read_text().partition("solving ")[2].split()[0])
        log.unlink()
    return solved


def test_a_sweep_with_the_users_own_code(run, tmp_path):
    shutil.copytree(HERE / "experiment", tmp_path, dirs_exist_ok=True)
    (tmp_path / "table.csv").write_text("a;b\n" + "".join(f"{row},5;{row * row % 17}\n" for row in range(24)))
    run(tmp_path, "kentropy", "new", "study", "coverage")
    run(tmp_path, "kentropy", "run")

    results, cells = tmp_path / "results", 8 * 4
    grid = table(results / "tables/grid.csv")
    assert len(grid) == len(table(tmp_path / "timings/cells.csv")) == cells_solved(tmp_path) == cells
    assert {(row["family"], row["kernel"], row["noise"], row["scale_meaning"]) for row in grid} == {
        ("ring", "mine.py:near", "0.1", "length"),
        ("ring", "mine.py:Chebyshev", "0.1", "length"),
        ("table", "mahalanobis", "", "length"),
        ("cloud", "matern", "", "length"),
    }
    assert {row["option_method"] for row in grid} == {"", "fast", "exact"}
    assert (tmp_path / "timings/quality_against_time.png").read_bytes().startswith(b"\x89PNG")
    assert "mine.py:error" in (results / "tables/comparison_ranking.csv").read_text()
    assert "Coverage against the number of picks" in (results / "report.html").read_text()
    audited = run(tmp_path, "kentropy", "audit")
    assert f"{cells}  selections rescored" in audited and "tables/coverage.csv" not in audited
    assert "tables/coverage.csv" in run("/", "kentropy", "audit", results)
    assert "tables/coverage.csv" not in run("/", "kentropy", "audit", results, "--trust")
    run(tmp_path, "kentropy", "run", "--report", "snakemake.html")
    assert "coverage.png" in (tmp_path / "snakemake.html").read_text()

    config, study = tmp_path / "config.yaml", tmp_path / "studies/coverage/tables.py"
    config.write_text(config.read_text().replace("dimension: 3", "dimension: [3, 5]"))
    study.write_text(study.read_text().replace("coverage=coverage", "coverage=coverage, edited=1"))
    run(tmp_path, "kentropy", "run", "tabulate_coverage")
    assert cells_solved(tmp_path) == 2 * 4
    assert {row["edited"] for row in table(results / "tables/coverage.csv")} == {"1"}


def test_a_released_config_runs_and_picks_the_same_rows(run, tmp_path):
    released = HERE.parent / "audit/format_1"
    for name in ("config.yaml", "words.txt"):
        shutil.copy(released / name, tmp_path)
    run(tmp_path, "kentropy", "run", "sweep", "draw_comparison")
    run(tmp_path, "kentropy", "audit")
    place = ("dataset", "method", "grid_scale", "n", "seed", "row")
    then, now = (
        {tuple(map(row.get, place)) for row in table(folder / "results/tables/grid_rows.csv")}
        for folder in (released, tmp_path)
    )
    assert then == now


def test_the_workflow_is_a_module_of_another(run, tmp_path):
    (tmp_path / "Snakefile").write_text(CALLER)
    run(tmp_path, "snakemake", "--cores", "2")
    manifest = json.loads((tmp_path / "results/manifest.json").read_text())
    assert "report.html" in manifest["files"] and not manifest["not_made"] and (tmp_path / "told").exists()
    run(tmp_path, "kentropy", "audit")
    assert "Nothing to be done" in run(tmp_path, "snakemake", "--cores", "2")
    (tmp_path / "Snakefile").write_text(CALLER.replace("    config:", "    prefix: 'within'\n    config:"))
    assert "takes no prefix" in run(tmp_path, "snakemake", "--cores", "2", status=1)


@pytest.mark.skipif(shutil.which("conda") is None, reason="needs conda")
def test_jobs_run_in_a_conda_environment(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy\ndef first(X, n, *, kernel, seed):\n"
        "    open('where', 'w').write(numpy.__file__)\n    return range(n)\n"
    )
    (tmp_path / "config.yaml").write_text(
        "datasets: [{name: it, generator: uniform, size: 9}]\nstudies: [grid]\n"
        "grid: {methods: [coreset, 'mine.py:first'], scales: [1], sizes: [2], seeds: [0]}"
    )
    run(tmp_path, "kentropy", "run", "--sdm", "conda")
    assert Path((tmp_path / "where").read_text()).is_relative_to(tmp_path / ".snakemake/conda")
    run(tmp_path, "kentropy", "audit")
    shutil.rmtree(tmp_path / ".snakemake")
