"""A config and its results, as the first release wrote them. They are never made again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from kentropy.api.selection import Selection
from kentropy.audit.run import audit
from kentropy.datasets.recipes import index_datasets
from kentropy.datasets.samples import load_sample
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.store.selections import read_cells

STORED = Path(__file__).with_name("format_1")
RESULTS = STORED / "results"


def test_the_results_pass_an_audit():
    ledger = audit(RESULTS)
    assert not ledger.failures
    assert ledger.agreed["selections rescored"] == 6 and ledger.agreed["optima proved again"] >= 4
    assert ledger.agreed["hashes"] == sum(path.is_file() for path in RESULTS.rglob("*")) - 1


@pytest.mark.parametrize(
    ("table", "column"), [("", "mmd"), ("_intervals", "lead"), ("_summary", "wins"), ("_losses", "lost")]
)
def test_the_first_comparison_is_still_recomputed(table, column, tmp_path):
    path = shutil.copytree(RESULTS, tmp_path / "results") / f"tables/comparison{table}.csv"
    rows = pd.read_csv(path, dtype=str)
    rows.loc[0, column] = str(float(rows[column][0]) + 1)
    rows.to_csv(path, index=False)
    assert f"{path.name}, row 2: {column} is " in "".join(map(str, audit(tmp_path / "results").failures))


def test_the_config_keeps_its_meaning():
    schema = load_schema()
    recorded = json.loads((RESULTS / "manifest.json").read_bytes())["config"]
    for config in (yaml.safe_load((STORED / "config.yaml").read_bytes()), recorded):
        resolved = resolve_config(config, schema)
        assert list(index_datasets(resolved["datasets"]).values()) == recorded["datasets"]
        assert recorded["grid"].items() <= resolved["grid"].items()


@pytest.mark.parametrize("name", ["cloud", "words"])
def test_the_library_gives_the_stored_selections_their_stored_scores(name, monkeypatch):
    monkeypatch.chdir(STORED)
    sample, cells = load_sample(f"results/samples/{name}.npz"), read_cells(f"results/selections/{name}.jsonl")
    assert len(cells) == 3
    for cell in cells:
        kernel = sample.kernel.with_scale(cell["scale"])
        selection = Selection.of(sample.objects, cell["indices"], cell["weights"], kernel)
        assert selection.divergence == pytest.approx(cell["divergence"], rel=1e-9)
