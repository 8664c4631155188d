"""An archive from a stranger runs no code and writes nowhere else. Each trap would leave a file `sprung`."""

import stat
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.archives.reproducing import prepare
from kentropy.audit.archive import open_archive, stays_inside
from kentropy.cli.main import main
from kentropy.runtime.errors import InputError


@pytest.fixture
def trap(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return f"open({str(tmp_path / 'sprung')!r}, 'w').close()\nCHECKS = {{}}\n"


def reproduce(archive, *options):
    return main(["reproduce", str(archive), "--directory", "again", "--cores", "1", *options])


@pytest.mark.parametrize(
    "config",
    [
        {"datasets": [{"name": "a", "generator": "uniform", "kernel": "trap.py:f"}]},
        {"datasets": [{"name": "a", "generator": "uniform", "kernel": ["laplace", "wl:trap.py:f"]}]},
        {"datasets": [{"name": "a", "generator": "trap:f"}]},
        {"datasets": [{"name": "a", "file": "a.txt", "kernel": "sentences:some/model"}]},
        {"datasets": [{"name": "a", "file": "../neighbour.csv"}]},
        {"datasets": [{"name": "a", "file": "/absolute.csv"}]},
        {"grid": {"methods": ["trap:f"]}},
        {"grid": {"methods": [{"label": "Plain", "use": "wl:f"}]}},
        {"comparison": {"measures": ["trap.py:f"]}},
        {"__use_yte__": True},
    ],
)
def test_a_config_that_names_code_or_a_place_outside_needs_trust(forge, trap, config, capsys):
    Path("trap.py").write_text(trap)
    archive = forge(config, others={"project/trap.py": trap})
    assert reproduce(archive) == 2 and "add --trust" in capsys.readouterr().err
    main(["audit", str(archive)])
    assert not Path("again").exists() and not Path("sprung").exists()


@pytest.mark.parametrize(
    "name", ["studies/s/study.yaml", "numpy.py", "Snakefile", "matplotlibrc", "paper.tex"]
)
def test_an_input_that_is_not_plainly_data_needs_trust(forge, trap, name, capsys):
    assert reproduce(forge(listed={name: trap})) == 2 and repr(name) in capsys.readouterr().err


def test_an_audit_runs_a_studys_checks_only_with_trust(forge, trap):
    archive = forge(listed={"studies/s/study.yaml": "{}", "studies/s/checks.py": trap})
    main(["audit", str(archive)])
    main(["audit", str(archive), "--against", str(archive)])
    assert not Path("sprung").exists()
    main(["audit", str(archive), "--trust"])
    assert Path("sprung").exists()


@pytest.mark.parametrize("options", [[], ["--trust"]])
def test_what_is_planted_is_never_unpacked(forge, trap, options):
    planted = [
        "Snakefile",
        "workflow/Snakefile",
        "profiles/default/config.yaml",
        "sitecustomize.py",
        "yaml.py",
    ]
    planted += ["studies/s/study.yaml", "studies/s/claims.py", "scratch/solved/a.pickle"]
    others = {folder + name: trap for name in planted for folder in ("", "project/", "results/")}
    reproduce(forge(listed={"a.csv": "x\n1\n"}, others=others), *options)
    assert Path("again/results/manifest.json").exists() and not Path("sprung").exists()
    assert not [name for name in planted if Path("again", name).exists()]


@pytest.mark.parametrize("name", ["config.yaml", "Results/a.csv", "scratch/solved/a.jsonl", "/a.csv", "."])
def test_an_input_cannot_take_the_place_of_a_runs_own_file(forge, trap, name):
    archive = forge(others={})
    with open_archive(archive) as opened:
        manifest = opened.manifest() | {"inputs": [{"path": name, "sha256": ""}]}
        opened.manifest = lambda: manifest
        try:
            assert all(place.startswith("scratch/outside/moved/") for place in opened.inputs())
        except InputError:
            with pytest.raises(InputError, match="no place for"):
                prepare(opened, Path("again"), trust=True)


@pytest.mark.parametrize(
    "name", ["../out", "results/../../out", "project/../../out", "{here}/out", "a\\..\\out"]
)
def test_a_name_that_leads_out_refuses_the_archive(forge, trap, name, capsys):
    archive = forge(others={name.format(here=Path.cwd()): "x"})
    assert reproduce(archive, "--trust") == 2 and main(["audit", str(archive)]) == 2
    assert capsys.readouterr().err.count("could lead out") == 2
    assert [path.name for path in Path().iterdir()] == ["forged.zip"]


def test_a_link_refuses_the_archive(forge, trap):
    link = zipfile.ZipInfo("results/tables")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert main(["audit", str(forge(others={link: str(Path.cwd())}))]) == 2


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("a./\\", max_size=8))
def test_a_name_that_is_let_through_resolves_within_its_folder(name):
    root = Path("/nowhere/root")
    assert not stays_inside(name) or root in (root / name).resolve().parents


@pytest.mark.parametrize(
    "others",
    [
        {"config.yaml": "!!python/object/apply:os.mkdir [sprung]"},
        {"config.yaml": "a: &a [1]\ndatasets: [{b: *a}]"},
        {"config.yaml": "[]"},
        {"results/manifest.json": "[]"},
        {"results/manifest.json": '{"format": 1}'},
        {"results/manifest.json/x": ""},
    ],
)
def test_a_damaged_archive_is_bad_input(forge, trap, others):
    assert reproduce(forge(others=others), "--trust") == 2 and not Path("sprung").exists()


def test_half_an_archive_a_changed_input_and_a_full_folder_are_bad_input(forge, trap, capsys):
    archive = forge(listed={"a.csv": "x\n1\n"}, others={"project/a.csv": "x\n2\n"})
    assert reproduce(archive) == 2 and "is not the file that the run used" in capsys.readouterr().err
    Path("again").mkdir(exist_ok=True)
    Path("again/mine").touch()
    assert reproduce(archive) == 2 and "not an empty folder" in capsys.readouterr().err
    whole = archive.read_bytes()
    for half in (whole[:200], whole[50:]):
        archive.write_bytes(half)
        assert main(["audit", str(archive)]) == 2 and "not a whole ZIP" in capsys.readouterr().err
