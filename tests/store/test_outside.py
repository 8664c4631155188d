from pathlib import Path

import pytest

from kentropy.store.outside import as_the_user_wrote, hide_folders, portable_path, without_absolute_paths


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "my home").mkdir()
    monkeypatch.chdir(tmp_path / "my home")


def test_a_config_keeps_no_absolute_path_and_still_reaches_its_files(tmp_path):
    (data := tmp_path / "my data.csv").write_text("x\n1\n")
    method = f"{tmp_path}/m.py:pick"
    given = {"file": str(data), "own": str(data), "methods": [method], "names": {method: "M"}}
    config = without_absolute_paths(given | {"corpus": [f"{Path.cwd()}/a/b"], "columns": ["/pay/net", "/"]})
    assert str(tmp_path) not in str(config)
    assert Path(config["file"]).read_text() == "x\n1\n" and config["own"] == config["file"]
    assert [*config["names"]] == config["methods"] and config["corpus"] == ["a/b"]
    assert config["columns"] == ["/pay/net", "/"]
    assert without_absolute_paths(config) == config
    assert as_the_user_wrote(f"cannot read {config['file']}", Path()) == f"cannot read {data}"


def test_only_absolute_paths_in_a_message_are_shortened():
    message = f"{Path.cwd()}/m.py:pick (3), cannot open '/usr/share/x.csv'"
    assert hide_folders(message) == "m.py:pick (3), cannot open '…/x.csv'"
    kept = "data/a/b.csv, ‖x−y‖/ℓ, (1/n) log p, a / b, org/model/x"
    assert hide_folders(kept) == kept


def test_files_from_outside_get_distinct_places_inside():
    places = [*map(portable_path, ["a.csv", "../a.csv", "../../a.csv", "results/a.csv", "…/a.csv"])]
    assert places[0] == "a.csv" and len(set(places)) == 5
    assert all(Path(place).resolve().is_relative_to(Path.cwd()) for place in places)
