"""The bodies of the grid's jobs, run without Snakemake."""

import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kentropy.datasets.build import build_sample
from kentropy.datasets.samples import save_sample
from kentropy.methods import expand_methods
from kentropy.pipeline import cells, tabulate
from kentropy.pipeline.guard import Guard
from kentropy.pipeline.solve import measure_entropies, solve_batch
from kentropy.pipeline.sweep import Sweep
from kentropy.runtime.errors import InputError
from kentropy.store.selections import read_selections
from kentropy.studies.comparison import runs

ENTRY = {"name": "it", "generator": "gaussian", "size": 12}
GRID = {"scales": [0.5, 1.0], "scale_unit": "relative", "sizes": [2, 3], "seeds": [0], "batch_seconds": 60}
METHOD = """
import pathlib, numpy as np, kentropy as ke

def pick(X, n, *, kernel, seed):
    if n == 2 and pathlib.Path("broken").exists():
        {fault}
    return range(n)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_sample(build_sample(ENTRY), "it.npz")


def solve(method, check=lambda: None, **grid):
    sweep, solved = Sweep(ENTRY, GRID | {"methods": [method]} | grid), []
    for name, task in sweep.entropy_tasks.items():
        measure_entropies("it.npz", task, name, lambda: None)
    for name, task in sweep.batch_tasks.items():
        solve_batch("it.npz", sweep.entropies_for(sweep.batches[name]), task, name, check)
        solved += read_selections(name)[1]
    return solved


def faulty(fault):
    Path("mine.py").write_text(METHOD.format(fault=fault))
    Path("broken").touch()
    return "mine.py:pick"


@pytest.mark.parametrize("fault", ["np.ones(2) + np.ones(3)", "return [0, 0]", "raise ValueError('no')"])
def test_a_bug_fails_the_batch_names_its_cell_and_keeps_the_others(fault, capsys):
    with pytest.raises(ValueError) as caught:
        solve(faulty(fault))
    assert not isinstance(caught.value, InputError)
    printed = "".join(traceback.format_exception(caught.value))
    assert "data set it, method mine.py:pick, ℓ = 0.5, N = 2, seed 0" in printed
    Path("broken").unlink()
    assert [cell["indices"] for cell in solve("mine.py:pick")] == [[0, 1], [0, 1, 2]] * 2
    assert capsys.readouterr().out.endswith("solving 2 cells, reusing 2\n")


def test_an_input_error_declines_the_cell():
    solved = solve(faulty("raise ke.InputError('too few')"))
    assert [cell.get("refused") for cell in solved] == ["too few", None] * 2


def test_a_method_that_cannot_be_loaded_declines_nothing():
    faulty("pass")
    with pytest.raises(InputError, match="no function called 'pcik'"):
        solve("mine.py:pcik")


def test_a_bug_in_a_kernel_is_not_a_bad_data_set():
    Path("mine.py").write_text("def near(a, b):\n    return a @ b[:1]\n")
    with pytest.raises(ValueError, match="matmul"):
        build_sample(ENTRY | {"kernel": "mine.py:near"})


def test_the_samples_entropy_is_measured_once_for_each_scale(monkeypatch):
    scales, entropy = [], cells.entropy
    monkeypatch.setattr(
        cells, "entropy", lambda X, kernel: scales.append(kernel.scale) or entropy(X, kernel=kernel)
    )
    assert len(solve("random", batch_seconds=1e-9, seeds=[0, 1])) == 8
    assert len(solve("random", scales=[0.5, 1.0, 2.0], seeds=[2])) == 6
    assert np.array(scales) / scales[1] == pytest.approx([0.5, 1, 2])


def test_each_scale_of_a_large_sample_has_a_job_and_those_of_a_small_one_share_it():
    grid = GRID | {"methods": ["diverse"], "scales": [0.5, 1.0, 2.0, 4.0], "seeds": range(10)}
    large = Sweep(ENTRY | {"size": 10**6}, grid | {"sizes": [200]})
    assert len(large.batches) == 40 and len(large.entropies) == 4
    assert {len(large.entropies_for(batch)) for batch in large.batches.values()} == {1}
    assert len(Sweep(ENTRY, grid).entropies) == 1


def test_a_line_that_was_cut_short_costs_one_cell(capsys):
    whole = solve("random")
    (path,) = Path().glob("scratch/solved/it/solve_batch/*/*")
    path.write_bytes(path.read_bytes()[:-9])
    assert solve("random") == whole
    assert capsys.readouterr().out.endswith("solving 1 cells, reusing 3\n")


def test_a_file_edited_after_planning_stops_its_job():
    Path("line.csv").write_text("x\n1\n2\n")
    for name in ("line.csv", "absent.csv"):
        sources = Sweep({"name": "it", "file": name}, GRID | {"methods": ["random"]}).sample_sources
        Guard(sources).check()
        Path(name).write_text("x\n1\n3\n")
        with pytest.raises(InputError, match=f"{name} changed while it was in use"):
            Guard(sources)


def test_nothing_is_kept_from_a_method_that_was_edited_and_restored_meanwhile(capsys):
    name = faulty("pass")
    guard = Guard(Sweep(ENTRY, GRID | {"methods": [name]}).batch_sources)
    Path("mine.py").rename("away.py")
    faulty("pass")
    with pytest.raises(InputError, match=r"mine\.py changed"):
        solve(name, guard.check)
    solve(name)
    assert capsys.readouterr().out.endswith("solving 4 cells, reusing 0\n")


def test_local_code_that_the_plan_cannot_see_is_refused(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("loaded_by_name.py").touch()
    name = faulty("__import__('loaded_by_name')")
    guard = Guard(Sweep(ENTRY, GRID | {"methods": [name]}).batch_sources)
    with pytest.raises(InputError, match="Write `import loaded_by_name`"):
        solve(name, guard.check)


def test_a_studys_part_is_reused_when_its_inputs_return(monkeypatch):
    sizes = []
    monkeypatch.setattr(tabulate, "run_study", lambda *_: sizes.append(size) or {"it": pd.DataFrame([size])})
    task = {"task_hash": "", "given": ["samples"]}
    for size in (5, 6, 5):
        save_sample(build_sample(ENTRY | {"size": size}), "it.npz")
        assert (
            tabulate.run_part("rule", "it", task, {"samples": ["it.npz"]}, lambda: None)["it"].iat[0, 0]
            == size
        )
    assert sizes == [5, 6]


def test_a_bug_fails_the_comparison_and_names_its_cell():
    grid, methods = pd.DataFrame(solve("random")), expand_methods([faulty("np.ones(2) + np.ones(3)")])
    with pytest.raises(ValueError, match=r"method mine\.py:pick, ℓ = its default, N = 2, seed 0"):
        runs.run([build_sample(ENTRY)], grid, methods, max_rows=100, max_size=10)
