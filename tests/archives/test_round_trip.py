"""Everything that needs the one real run. It is one file, so that one worker makes that run."""

import base64
import io
import json
import shutil
import zipfile

import numpy as np
import pytest
from archives.conftest import NUMBER, WORD
from rocrate.rocrate import ROCrate

from kentropy.archives.packing import write_archive
from kentropy.audit.run import audit
from kentropy.cli.main import main


@pytest.fixture(scope="module")
def whole(project):
    write_archive(project, project.parent / "whole.zip")
    return project.parent / "whole.zip"


@pytest.fixture(scope="module")
def public(project):
    write_archive(project, project.parent / "public.zip", without_data=True)
    return project.parent / "public.zip"


def members(path):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def readable(name, content):
    if name.endswith(".npz"):
        return repr([array.tolist() for array in np.load(io.BytesIO(content)).values()])
    return content.decode("latin-1")


def marked(path):
    texts = {name: readable(name, content) for name, content in members(path).items()}
    return {
        name for name, text in texts.items() if WORD in text or f"{NUMBER}00" in text or f"{NUMBER}11" in text
    }


def test_no_file_names_a_folder_of_the_machine(whole, project):
    files = members(whole)
    assert not [name for name in files if "Secret" in name + readable(name, files[name])]
    assert not [name for name in files if "else where" in readable(name, files[name])]
    own = {name.rpartition("/")[2] for name in files if name.startswith("project/")}
    assert own >= {"people.csv", "mine.py", "unit.py", "study.yaml", "tables.py", "figure.py", "points.rst"}
    assert f"\nnumpy=={np.__version__}\n" in files["requirements.txt"].decode()


def test_it_is_an_ro_crate_that_describes_every_file(whole):
    crate = ROCrate(whole)
    assert crate.name == "Pay <b>study</b>" and crate.datePublished and crate.license
    assert {each.id for each in crate.data_entities} == members(whole).keys() - {"ro-crate-metadata.json"}
    assert crate.dereference("#run")["instrument"]["name"] == "kentropy"


def test_without_data_no_marked_value_and_no_picture_of_one_is_left(whole, public, project):
    leaking = {"samples/people.npz", "selections/people.jsonl", "tables/points.csv", "report.html"}
    leaking.add("samples/broken.npz")
    assert marked(whole) >= {f"results/{name}" for name in leaking}
    assert marked(public) == set()
    picture = base64.b64encode((project / "results/figures/points.png").read_bytes())
    assert picture in members(whole)["results/report.html"]
    assert picture not in members(public)["results/report.html"]
    assert not [name for name in members(public) if "figures/points" in name or name.endswith("people.csv")]
    kept = {"tables/grid.csv", "figures/grid_divergence.png", "samples/open.npz", "selections/people.jsonl"}
    assert members(public).keys() >= {f"results/{name}" for name in kept}


def test_an_audit_without_data_checks_the_rest_and_lists_what_it_could_not(whole, public):
    full, partial = audit(whole), audit(public)
    assert not full.failures and not partial.failures
    assert (full.agreed["selections rescored"], partial.agreed["selections rescored"]) == (6, 3)
    assert partial.agreed["table cells"] > 100
    unchecked = "\n".join(map(str, partial.not_checked()))
    assert "tables/points.csv: left out of the archive" in unchecked
    assert "selections/people.jsonl, line 2 and 2 more: scores:" in unchecked
    assert not audit(whole, public).failures


def test_a_change_to_an_archive_is_found(public, tmp_path):
    files = members(public)
    code = next(name for name in files if name.endswith("unit.py"))
    for name, old, new in [
        ("results/selections/people.jsonl", b'"n":2', b'"n": 2'),
        (code, b"2", b"3"),
        ("config.yaml", b"size: 9", b"size: 8"),
    ]:
        with zipfile.ZipFile(tmp_path / "edited.zip", "w") as zipped:
            for each, content in (files | {name: files[name].replace(old, new)}).items():
                zipped.writestr(each, content)
        assert {each.file for each in audit(tmp_path / "edited.zip").failures} == {
            name.removeprefix("results/")
        }


def test_it_reproduces_in_an_empty_folder_with_the_data_given_back(public, project, kentropy, tmp_path):
    arguments = ["reproduce", public, "--directory", "again", "--data", project.parent, "--cores", "2"]
    assert "add --trust" in kentropy(tmp_path, *arguments, status=2) and not (tmp_path / "again").exists()
    assert "so do the cells shared with" in kentropy(tmp_path, *arguments, "--trust")
    for name in ("tables/points.csv", "tables/grid.csv", "figures/points.png"):
        assert (tmp_path / "again/results" / name).read_bytes() == (project / "results" / name).read_bytes()


def test_only_an_unchanged_run_is_archived(project, tmp_path, capsys):
    home = shutil.copytree(project, tmp_path / "home", symlinks=True)
    arguments = ["archive", "--directory", str(home), "-o", str(tmp_path / "run.zip")]
    (home / "results/tables/stray.csv").write_text(WORD)
    assert main([*arguments, "--without-data"]) == 0 and not marked(tmp_path / "run.zip")
    for name in ("studies/points/tables.py", "results/tables/grid.csv"):
        (home / name).write_text("edited")
        assert main(arguments) == 2 and name.removeprefix("results/") in capsys.readouterr().err


def test_the_report_leads_with_the_users_title_findings_and_figure(project):
    page = (project / "results/report.html").read_text(encoding="utf-8").partition("<body>")[2]
    order = ["Pay &lt;b&gt;study", "was left out", "Highest effective count", "My points", "figure-grid"]
    assert sorted(order, key=page.index) == order
    assert json.loads((project / "results/manifest.json").read_bytes())["no_rows"]
