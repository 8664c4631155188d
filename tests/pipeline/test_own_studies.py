"""A study in the user's folder: how it is found, when it reruns, and when an audit runs its code."""

import json
import shutil
from pathlib import Path

import pytest

from kentropy.audit.run import audit
from kentropy.cli.main import main
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.pipeline.plan import Plan
from kentropy.runtime.errors import InputError

NOTE_RUN = "\nopen({!r}, 'a').close()\n"
GENERATOR = (
    "import numpy\ndef line(size, *, dimension, seed):\n    return numpy.arange(size) ** 2 + seed % 7\n"
)
KERNEL = "def near(x, y, scale):\n    return 1 / (1 + abs(x - y).sum() / scale)\n"


@pytest.fixture(scope="module")
def project(new_folder):
    """Its code leaves the file `ran` behind whenever it is loaded."""
    folder = new_folder()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder.path)
        assert main(["new", "study", "cover"]) == 0
    (folder.path / "mine.py").write_text(GENERATOR + KERNEL)
    for name in ("mine.py", "studies/cover/checks.py", "studies/cover/claims.py"):
        with (folder.path / name).open("a") as source:
            source.write(NOTE_RUN.format(str(folder.path / "ran")))
    line = {"name": "line", "generator": "mine.py:line", "size": 9, "kernel": "mine.py:near"}
    folder.configure([line], {"methods": ["random"]}, studies=["cover"])
    folder.run("--cores", "1")
    return folder


def test_a_new_study_is_reported_and_its_files_are_recorded(project):
    results = project.results()
    assert b"Coverage against the number of picks" in results["results/report.html"]
    assert b"leaves every row uncovered,1,1.0,0.0,holds" in results["results/tables/claims.csv"]
    inputs = {each["path"] for each in json.loads(results["results/manifest.json"])["inputs"]}
    own = {f"studies/cover/{path.name}" for path in project.path.glob("studies/cover/*.*")}
    assert inputs == {"mine.py", *own} and len(own) == 6
    assert (project.path / "timings/cells.csv").read_text().count("\n") == 1 + 8
    assert project.pending() <= {"all"}


@pytest.mark.parametrize(
    ("where", "trust", "runs"),
    [(".", False, True), ("results", False, False), ("/", False, False), ("/", True, True)],
)
def test_an_audit_runs_the_working_folders_code_or_what_it_is_told_to_trust(
    project, monkeypatch, where, trust, runs
):
    (project.path / "ran").unlink(missing_ok=True)
    monkeypatch.chdir(project.path / where)
    ledger = audit(project.path / "results", trust=trust)
    assert not ledger.failures and (project.path / "ran").exists() == runs
    assert bool(ledger.agreed["samples made again from their recipes"]) == runs
    assert ledger.agreed["selections rescored"] == 8 * runs and (ledger.agreed["table cells"] > 8) == runs


def test_an_audit_runs_nothing_that_lies_in_the_results_or_that_they_merely_name(
    project, tmp_path, monkeypatch
):
    results = shutil.copytree(project.path / "results", tmp_path / "theirs/results")
    shutil.copytree(project.path / "studies", results / "studies")
    for folder in (results, tmp_path):
        shutil.copy(project.path / "mine.py", folder)
    (project.path / "ran").unlink(missing_ok=True)
    for folder in (results, tmp_path):
        monkeypatch.chdir(folder)
        audit(results)
    audit(
        shutil.copytree(
            results, shutil.copytree(results / "studies", tmp_path / "studies"), dirs_exist_ok=True
        )
    )
    assert not (project.path / "ran").exists()


def test_a_users_check_finds_a_wrong_cell(project, tmp_path, monkeypatch):
    results = shutil.copytree(project.path, tmp_path / "copy") / "results"
    table = results / "tables/cover.csv"
    table.write_text(table.read_text().replace(",0,0.", ",0,0.0", 1))
    monkeypatch.chdir(results.parent)
    assert any("coverage is 0.0" in failure.message for failure in audit(results).failures)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["new", "study", "cover"])
    return Path("studies/cover")


def tasks():
    plan = Plan(resolve_config({"studies": ["cover"]}, load_schema()))
    return {step.rule: step.task([]) for step in plan.studies} | {
        step.rule: step.task() for step in plan.drawings
    }


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        ("tables.py", "tabulate_cover"),
        ("../../shared_code.py", "tabulate_cover"),
        ("figure.py", "draw_cover"),
        ("cover.rst", "draw_cover"),
        ("claims.py", "tabulate_claims"),
    ],
)
def test_an_edit_changes_the_task_that_uses_it(study, file, rule):
    Path("shared_code.py").touch()
    (study / "tables.py").write_text((study / "tables.py").read_text() + "import shared_code\n")
    before = tasks()
    (study / file).write_text((study / file).read_text() + "edited = 1\n")
    assert [name for name, task in tasks().items() if task != before[name]] == [rule]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: {cover: {sample: true}}", "'sample' was unexpected"),
        ("steps: [", "not valid YAML"),
        ("", "None is not of type 'object'"),
        ("steps: {cover: {tables: [cover, grid]}}", "grid is taken among the tables"),
        ("steps: {cover: {reads: [gird]}}", "gird, which no study makes"),
        ("steps: {cover: {call: 'gone:run'}}", "gone.py does not exist"),
        ("figures: {other: {tables: [cover]}}", "needs a caption"),
        ("steps: {cover: {methods: ['config:grid.method']}}", "not a list in the config"),
    ],
)
def test_a_mistake_in_a_study_is_named(study, text, message):
    (study / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        tasks()


@pytest.mark.parametrize("name", ["cover", "grid", "figures", "grid_rows", "../up", "two words", "1st"])
def test_a_name_that_would_not_work_is_refused(study, name):
    assert main(["new", "study", name]) == 2
    assert [path.name for path in study.parent.iterdir()] == ["cover"]
