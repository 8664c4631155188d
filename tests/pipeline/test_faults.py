"""After each fault, the same command finishes with the bytes of an undisturbed run."""

import contextlib
import fcntl
import os
import random
import resource
import signal
import subprocess
import time

from kentropy.store.layout import sample_path, selections_path

TARGET = "tabulate_grid"
DIES_ONCE = """
import os, pathlib, signal

def first_rows(X, n, *, kernel, seed):
    if n == 4 and pathlib.Path("fuse").exists():
        pathlib.Path("fuse").unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    return list(range(n))
"""
SIGNALS_ITSELF = """
import signal, sys

def watch(frame, event, _):
    if event == "call" and frame.f_code.co_name == "update_available_resources":
        sys.setprofile(None)
        signal.raise_signal(signal.SIGTERM)

if "snakemake" in sys.orig_argv:
    sys.setprofile(watch)
"""


def assert_whole(folder, reference):
    expected = reference.results()
    for name, content in folder.results().items():
        assert "/.partial-" in name or content == expected[name], name


def test_killing_the_run_at_random_moments(fresh, reference):
    moments = random.Random(0)
    (fresh.path / "results/samples").mkdir(parents=True)
    (fresh.path / "results/samples/.partial-0-line.npz").write_text("half")
    for landmark in ("logs/make_sample/line.log", sample_path("line"), selections_path("line")):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(fresh.command(TARGET), cwd=fresh.path, start_new_session=True, **quiet) as run:
            while run.poll() is None and not (fresh.path / landmark).exists():
                time.sleep(0.02)
            time.sleep(moments.uniform(0, 0.4))
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
        assert_whole(fresh, reference)
    fresh.run(TARGET)
    assert fresh.results() == reference.results()


def test_killing_one_job(finished):
    (finished.path / "mine.py").write_text(DIES_ONCE)
    (finished.path / "fuse").touch()
    finished.configure(
        grid={"methods": ["mine.py:first_rows"], "scales": [1], "sizes": [2, 4, 13], "seeds": [0]}
    )
    assert "Error in rule solve_batch" in finished.run(selections_path("line"), status=1)
    assert "Skipped 1 cells of line" in finished.run(selections_path("line"))
    cells = finished.results()[selections_path("line")].splitlines()[1:]
    assert len(cells) == 3 and b'"indices":[0,1,2,3]' in cells[1]


def test_sigterm_while_the_scheduler_holds_its_lock_ends_the_run(fresh):
    # Snakemake holds the lock as it selects jobs. This sends the signal just then.
    (fresh.path / "sitecustomize.py").write_text(SIGNALS_ITSELF)
    printed = fresh.run(TARGET, status=1, env=os.environ | {"PYTHONPATH": str(fresh.path)}, timeout=120)
    assert "Will exit after finishing currently running jobs" in printed
    assert "results/manifest.json" in fresh.results()


def test_a_second_run_in_the_same_folder_is_refused(finished, reference):
    with (finished.path / "scratch/lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is at work" in finished.run(TARGET, "--forceall", status=1)
    assert finished.results() == reference.results()


def test_running_out_of_room(finished, reference):
    def limit_file_size():
        limit = len(reference.results()[selections_path("line")]) - 100
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    (finished.path / selections_path("line")).unlink()
    printed = finished.run(selections_path("line"), status=1, preexec_fn=limit_file_size)
    assert "File too large" in printed
    assert selections_path("line") not in finished.results()
    finished.run(TARGET)
    assert finished.results() == reference.results()
