import csv
import json
import os
import resource
import shutil
from functools import partial
from pathlib import Path

import pytest

from kentropy.audit.run import audit
from kentropy.cli.main import main
from kentropy.cli.run import snakemake_command
from kentropy.datasets.samples import load_sample
from kentropy.pipeline.verdict import failures
from kentropy.store.layout import sample_path, workflow_home

SOLVING = {"measure_entropy", "solve_batch", "gather_selections", "tabulate_grid"}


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


def test_reinstalling_reruns_nothing_and_editing_the_library_what_uses_the_edit(finished, install):
    checkout = install()
    assert finished.pending("tabulate_grid") == set()
    with (checkout / "src/kentropy/tables/dates.py").open("a") as source:
        source.write("# edited\n")
    assert "make_sample" in finished.pending("tabulate_grid")
    finished.run("results/selections/line.jsonl")
    (log,) = finished.path.glob("logs/solve_batch/line/*.log")
    assert log.read_text() == "line: solving 0 cells, reusing 24\n"
    with (checkout / "src/kentropy/pipeline/cells.py").open("a") as source:
        source.write("# edited\n")
    assert finished.pending("tabulate_grid") == SOLVING


def test_editing_a_reader_leaves_the_selections_from_generated_data(finished, install):
    checkout, target = install(), "results/selections/cloud.jsonl"
    finished.configure(datasets=[{"name": "cloud", "generator": "gaussian", "size": 12}])
    finished.run(target)
    with (checkout / "src/kentropy/tables/dates.py").open("a") as source:
        source.write("# edited\n")
    assert finished.pending(target) == set()


def test_a_failing_claim_fails_each_run_after_everything_is_written(finished, install):
    checkout = install()
    studies = checkout / "src/kentropy/studies"
    for path in studies.glob("*/study.yaml"):
        if path.parent.name != "grid":
            path.unlink()
    (studies / "grid/claims.py").write_text(
        "from kentropy.studies.claims.claim import Claim, cells\n"
        "def claims():\n    yield Claim('Thirteen rows', cells('datasets', 'size'), 13)\n"
    )
    for _ in range(2):
        last_lines = finished.run(status=1).splitlines()[-6:]
        assert "Claim fails: Thirteen rows (expected 13, measured 12.0)" in last_lines
    results = finished.results()
    manifest = json.loads(results.pop("results/manifest.json"))
    assert {f"results/{name}" for name in manifest["files"]} == set(results) and not manifest["not_made"]
    assert b"1 failing" in results["results/report.html"] and "results/figures/grid_divergence.pdf" in results
    assert [each.message for each in audit(finished.path / "results").failures][-1].endswith("Thirteen rows")


def test_a_misspelt_key_stops_the_run_before_any_job(fresh):
    fresh.configure(grid={"sclaes": [1]})
    assert "unknown key 'sclaes'. Did you mean 'scales'?" in fresh.run(status=1)
    assert not (fresh.path / "results").exists()


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        ("grid:\n  sizes: [1]\n seeds: [0]\n", [], 'in "config.yaml", line 3'),
        ("grid: {sizes: [1]}\ngrid: {}\n", [], """'grid' is given a second time in "config.yaml", line 2"""),
        ("# grid: {}", [], "config.yaml has no keys"),
        ("grid: {}", ["--configfile", "config.yaml", "sweep"], "no config file sweep. Targets go before"),
    ],
)
def test_a_config_that_cannot_be_read_is_named_with_its_place(fresh, text, arguments, words):
    (fresh.path / "config.yaml").write_text(text)
    assert words in fresh.run(*arguments, status=2)


def test_a_bad_data_set_is_named_and_costs_the_others_nothing(finished, reference):
    finished.configure([{"name": "gone", "file": "gone.csv"}, {"name": "line", "file": "line.csv"}])
    assert "Data set gone was left out" in finished.run("sweep", status=1)
    results = finished.results()
    assert results["results/tables/grid.csv"] == reference.results()["results/tables/grid.csv"]
    assert results["results/figures/grid_divergence.pdf"].startswith(b"%PDF")


def test_a_data_set_is_tried_again_whatever_stopped_it(fresh):
    (fresh.path / "mine.py").write_text(
        "import os\ndef near(a, b):\n    return os.path.exists('licence') or 7\n"
    )
    fresh.configure([{"name": "line", "file": "line.csv", "kernel": "mine.py:near"}])
    assert "Data set line was left out" in fresh.run(sample_path("line"))
    (fresh.path / "licence").touch()
    assert "left out" not in fresh.run(sample_path("line"))
    assert len(load_sample(fresh.path / sample_path("line"))) == 12
    assert fresh.pending(sample_path("line")) == set()


def test_a_file_counts_by_its_content_and_not_its_date(finished):
    data = finished.path / "line.csv"
    data.touch()
    assert finished.pending("tabulate_grid") == set()
    data.write_text("x\n1\n2\n4\n8\n16\n")
    os.utime(data, (1e9, 1e9))
    shutil.rmtree(finished.path / ".snakemake")
    assert finished.pending("tabulate_grid") == {"make_sample", *SOLVING}


def test_a_removed_data_set_leaves_the_results_and_returns_without_solving(finished, reference):
    finished.configure([{"name": "essay", "generator": "worked_example"}])
    assert "Outdated results were moved to scratch/removed/" in finished.run("request_manifest")
    assert (finished.path / "scratch/removed/samples/line.npz").exists()
    assert [*finished.results()] == ["results/manifest.json"]
    finished.configure()
    finished.run("tabulate_grid")
    (log,) = finished.path.glob("logs/solve_batch/line/*.log")
    assert log.read_text() == "line: solving 0 cells, reusing 24\n"
    assert finished.results() == reference.results()


def test_a_file_that_is_absent_for_one_run_keeps_its_cells_until_they_are_forced(finished, reference):
    shutil.rmtree(finished.path / "scratch")
    away = (finished.path / "line.csv").rename(finished.path / "away")
    assert "Data set line was left out" in finished.run("results/selections/line.jsonl")
    away.rename(finished.path / "line.csv")
    for options, work in ([], "solving 0 cells, reusing 24"), (["--forceall"], "solving 24 cells, reusing 0"):
        finished.run("results/selections/line.jsonl", *options)
        (log,) = finished.path.glob("logs/solve_batch/line/*.log")
        assert work in log.read_text()
    assert finished.results().items() - reference.results().items() == {
        ("results/manifest.json", finished.results()["results/manifest.json"])
    }


def test_outdated_results_leave_even_if_the_target_needs_no_job(finished, reference):
    (finished.path / "results/tables/mine.csv").write_text("a table of the user's own")
    finished.configure(grid={"sizes": [2]})
    assert "Outdated results were moved" in finished.run(sample_path("line"))
    assert set(finished.results()) == {
        sample_path("line"),
        "results/manifest.json",
        "results/tables/mine.csv",
    }
    moved = finished.path / "scratch/removed/tables/grid.csv"
    assert moved.read_bytes() == reference.results()["results/tables/grid.csv"]
    assert "Nothing to be done" in finished.run(sample_path("line"))


def test_odd_names_and_stray_profiles_change_nothing_and_imports_are_listed(fresh):
    (fresh.path / "line.csv").rename(fresh.path / "{a} {b.csv")
    (fresh.path / "default").mkdir()
    (fresh.path / "profiles/default").mkdir(parents=True)
    (fresh.path / "profiles/default/config.yaml").write_text("dry-run: true")
    (fresh.path / "unit.py").write_text("SIZE = 2")
    (fresh.path / "{k}.py").write_text("from unit import SIZE\nfar = lambda a, b: abs(a - b) * SIZE")
    fresh.configure([{"name": "line", "file": "{a} {b.csv", "kernel": "{k}.py:far"}])
    fresh.run(sample_path("line"))
    assert load_sample(fresh.path / sample_path("line")).arrays["distances"][0, 1] == 0.2
    inputs = json.loads(fresh.results()["results/manifest.json"])["inputs"]
    assert [each["path"] for each in inputs] == ["unit.py", "{a} {b.csv", "{k}.py"]
    (fresh.path / "unit.py").write_text("SIZE = 3")
    assert fresh.pending(sample_path("line")) == {"make_sample"}


def test_a_named_config_inherits_nothing_from_the_folders(fresh):
    fresh.configure(grid={"scales": {"from": 1, "to": 9, "count": 3, "spacing": "log"}})
    (fresh.path / "other.yaml").write_text("grid: {scales: {from: 1, to: 9, count: 3}}")
    fresh.run("request_manifest", "--configfile", "other.yaml")
    assert json.loads(fresh.results()["results/manifest.json"])["config"]["grid"]["scales"] == [1, 5, 9]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"grid": {axis: {"from": 1, "to": 1e4, "count": 1e4} for axis in ("sizes", "seeds")}}, "2,000,000"),
        (
            {"datasets": [{"name": "a", "generator": "uniform", "size": 1e7, "dimension": 1e4}]},
            "are more than",
        ),
        ({"grid": {"scales": {"from": 1, "to": 9, "count": 10**10}}}, "100000"),
        ({"datasets": [{"name": "a", "generator": "uniform", "draws": 9999, "size": [1, 2]}]}, "10,000"),
    ],
)
def test_a_config_past_a_limit_is_refused_in_little_memory(fresh, config, words):
    fresh.configure(**config)
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (2**30, 2**30))
    assert words in fresh.run(status=1, preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def test_only_a_failing_claim_is_a_failure(tmp_path):
    with (tmp_path / "claims.csv").open("w", newline="") as stream:
        rows = [("a", 1, 1, "holds"), ("b", 1, 2, "fails"), ("c", 1, 1.1, "differs")]
        csv.writer(stream).writerows([("claim", "expected", "measured", "verdict"), *rows])
    assert [*failures([tmp_path / "claims.csv"])] == ["Claim fails: b (expected 1, measured 2)"]


def test_init_writes_a_config_and_never_overwrites_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--init"]) == 0
    assert main(["run", "--init", "tiny"]) == 2
    assert Path("config.yaml").read_bytes() == (workflow_home() / "config.yaml").read_bytes()


@pytest.mark.parametrize("arguments", [["--profile", "slurm"], ["--profile=slurm"]])
def test_the_shipped_profile_is_found_by_name(arguments):
    assert Path(snakemake_command(arguments)[-1], "config.yaml").is_file()
