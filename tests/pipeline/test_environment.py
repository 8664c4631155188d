import json

import kentropy
from kentropy.pipeline import environment


def test_the_commit_of_a_git_install_is_the_one_that_the_installer_recorded(tmp_path, monkeypatch):
    (record := tmp_path / "kentropy-0.1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: kentropy\nVersion: 0.1.0\n")
    monkeypatch.setattr(kentropy, "__file__", str(tmp_path / "kentropy/__init__.py"))
    monkeypatch.setattr(environment, "workflow_home", lambda: tmp_path / "kentropy/shipped")
    assert environment._commit() is None
    origin = {"url": "file:///somewhere", "vcs_info": {"vcs": "git", "commit_id": "c0ffee"}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    assert environment._commit() == "c0ffee"
