"""Publishing the benchmarks keeps the CSV file and the manual's page in step."""

import json
import shutil
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy of the published files, with a way to publish new rows of the suite `scores` to it."""
    monkeypatch.syspath_prepend(Path(__file__).parent.parent)
    report, module = import_module("benchmarks.report"), import_module("benchmarks.publish")
    file, page = (Path(shutil.copy(source, tmp_path)) for source in (report.PUBLISHED, module.PAGE))
    before = report.read_csv(file)

    def publish(scores=None):
        if scores is not None:
            (tmp_path / "scores.json").write_text(json.dumps([asdict(row) for row in scores]))
        module.publish(list(before), tmp_path, file, page)
        return report.read_csv(file)

    return SimpleNamespace(file=file, page=page, before=before, publish=publish)


def test_the_page_shows_the_published_rows(copy):
    texts = copy.file.read_text(), copy.page.read_text()
    copy.publish()
    assert (copy.file.read_text(), copy.page.read_text()) == texts


def test_new_results_replace_only_their_own_suite(copy):
    slower = [replace(row, seconds=70.0, baseline_seconds=10.0) for row in copy.before["scores"]]
    assert copy.publish(slower) == copy.before | {"scores": slower}
    (line,) = [line for line in copy.page.read_text().splitlines() if line.startswith("| H_K of")]
    assert "| 70 s | **7.0x slower** than blocked NumPy" in line


def test_a_chosen_row_that_is_gone_is_named(copy):
    with pytest.raises(LookupError, match=r"0 published rows match 'scores \| entropy"):
        copy.publish([row for row in copy.before["scores"] if row.feature != "entropy"])
