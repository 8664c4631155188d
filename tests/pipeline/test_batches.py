import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.pipeline.batches import grid_cells, plan_batches
from kentropy.pipeline.sweep import Sweep
from kentropy.store.layout import workflow_home

SMALL = {"name": "small", "generator": "gaussian", "size": 50}
GRID = {
    "methods": ["diverse", "coreset"],
    "scales": [0.5, 1.0],
    "scale_unit": "relative",
    "sizes": [2, 4],
    "seeds": [0],
    "batch_seconds": 60,
}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(1e-4, 100), st.lists(st.integers(1, 99), min_size=1, max_size=9))
def test_batches_hold_each_cell_once(seconds, sizes):
    batches = plan_batches(SMALL, GRID | {"batch_seconds": seconds, "sizes": sizes})
    cells = [cell for batch in batches for cell in batch.cells]
    assert len(cells) == len(set(cells)) == 4 * len(set(sizes))


def test_ten_thousand_small_cells_take_few_jobs():
    assert len(plan_batches(SMALL, GRID | {"scales": [1.0 + step for step in range(2500)]})) <= 10


def test_larger_problems_ask_for_more():
    small = plan_batches(SMALL, GRID)[0]
    large = plan_batches(SMALL | {"size": 10**6, "sizes": [500]}, GRID)[0]
    assert large.threads > small.threads == 1
    assert large.memory_mb > small.memory_mb and large.minutes > small.minutes


def test_appending_a_scale_keeps_the_earlier_batches_and_the_sample():
    grid = GRID | {"batch_seconds": 1e-9}
    before, after = Sweep(SMALL, grid), Sweep(SMALL | {"scales": [0.5, 1.0, 2.0]}, grid)
    assert set(before.batches) < set(after.batches)
    assert before.sample_task == after.sample_task and before.gather_task != after.gather_task


def test_a_grid_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="the limit is 2,000,000"):
        grid_cells(SMALL, GRID | {"sizes": range(1, 10**4), "seeds": range(10**4)})


def test_no_module_hides_an_import_from_the_source_hash():
    lazy = re.compile(r"^ *(import kentropy as|from kentropy import (?!__version__|\w+$))", re.M)
    folders = [workflow_home() / "src/kentropy" / name for name in ("studies", "figures", "datasets")]
    files = [path for folder in folders for path in folder.rglob("*.py")]
    assert files and not [path.name for path in files if lazy.search(path.read_text(encoding="utf-8"))]
