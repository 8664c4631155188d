import csv
import os
import shutil
from pathlib import Path

import pytest

import kentropy
from kentropy.cli.main import main
from kentropy.cli.run import snakemake_command
from kentropy.pipeline.layout import workflow_home
from kentropy.pipeline.verdict import failures

SOLVING = {"solve_batch", "gather_selections", "tabulate_grid"}


def test_a_second_run_does_nothing_whatever_changes_in_other_sections(finished):
    finished.configure(worked_example={"n": 3})
    assert finished.pending("tabulate_grid") == set()


def test_one_more_scale_solves_only_the_new_cells(finished):
    before = finished.results()["results/selections/line.jsonl"].splitlines()
    finished.configure(grid={"scales": [0.5, 0.75, 1]})
    finished.run("results/selections/line.jsonl")
    logs = [path.read_text() for path in finished.path.glob("logs/solve_batch/line/*.log")]
    assert "line: solving 12 cells, reusing 24\n" in logs
    assert set(before[1:]) < set(finished.results()["results/selections/line.jsonl"].splitlines())


def test_stale_results_are_found_without_snakemakes_metadata(finished):
    shutil.rmtree(finished.path / ".snakemake")
    shutil.rmtree(finished.path / "scratch")
    assert finished.pending("tabulate_grid") == set()
    finished.configure(grid={"sizes": [2]})
    assert finished.pending("tabulate_grid") == SOLVING


def test_editing_the_library_reruns_what_uses_the_edit(finished, tmp_path):
    home = tmp_path / "checkout"
    shutil.copytree(Path(kentropy.__file__).parent, home / "src/kentropy")
    shutil.copytree(workflow_home() / "workflow", home / "workflow")
    shutil.copy(workflow_home() / "Snakefile", home)
    with (home / "src/kentropy/studies/cells.py").open("a") as source:
        source.write("# edited\n")
    assert finished.pending("tabulate_grid", env=os.environ | {"PYTHONPATH": str(home / "src")}) == SOLVING


def test_a_misspelt_key_stops_the_run_before_any_job(fresh):
    fresh.configure(grid={"sclaes": [1]})
    assert "unknown key 'sclaes'. Did you mean 'scales'?" in fresh.run(status=1)
    assert not (fresh.path / "results").exists()


def test_a_bad_data_set_is_named_and_costs_the_others_nothing(finished, reference):
    finished.configure([{"name": "gone", "file": "gone.csv"}, {"name": "line", "file": "line.csv"}])
    assert "Data set gone was left out" in finished.run("sweep", status=1)
    results = finished.results()
    assert results["results/tables/grid.csv"] == reference.results()["results/tables/grid.csv"]
    assert results["results/figures/grid_divergence.pdf"].startswith(b"%PDF")


def test_only_a_failing_claim_is_a_failure(tmp_path):
    with (tmp_path / "claims.csv").open("w", newline="") as stream:
        rows = [("a", 1, 1, "holds"), ("b", 1, 2, "fails"), ("c", 1, 1.1, "differs")]
        csv.writer(stream).writerows([("claim", "expected", "measured", "verdict"), *rows])
    assert failures([], [tmp_path / "claims.csv"]) == ["Claim fails: b (expected 1, measured 2)"]


def test_init_writes_a_config_and_never_overwrites_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--init"]) == 0
    assert main(["run", "--init", "tiny"]) == 2
    assert Path("config.yaml").read_bytes() == (workflow_home() / "config.yaml").read_bytes()


@pytest.mark.parametrize("arguments", [["--profile", "slurm"], ["--profile=slurm"]])
def test_the_shipped_profile_is_found_by_name(arguments):
    assert Path(snakemake_command(arguments)[-1], "config.yaml").is_file()
