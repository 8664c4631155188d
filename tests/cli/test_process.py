"""What only a process of its own can show."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from kentropy.cli.main import SUBCOMMANDS

KENTROPY = [sys.executable, "-m", "kentropy"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def loaded_after(*lines):
    script = (
        "import contextlib, sys\nfrom kentropy.cli.main import main\n"
        f"for line in {lines!r}:\n    with contextlib.suppress(SystemExit):\n        main(line.split())\n"
        "print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], check=True, text=True, **PIPES).stdout
    return output, set(output.splitlines()[-1].split())


def test_help_has_examples_and_loads_nothing_heavy():
    output, modules = loaded_after("--help", *(f"{name} --help" for name in SUBCOMMANDS))
    assert output.count("\nexamples:\n") >= 5
    assert not modules & {"numba", "pandas", "matplotlib", "duckdb", "snakemake"}


def test_a_small_job_loads_no_frame_or_plotting_library(command):
    output, modules = loaded_after("diverse data.csv -n 3 --method fast")
    assert output.startswith("row,weight") and not modules & {"pandas", "matplotlib", "sklearn"}


def test_a_job_loads_only_the_libraries_that_it_uses(command):
    lines = [f"diverse data.csv -n 3 --method {name}" for name in ("fast", "random", "dpp_greedy")]
    lines[0] += " --plot picks.png"
    # Compiling imports SciPy, so the first run does not count.
    loaded_after(*lines)
    assert not loaded_after(*lines)[1] & {"sklearn", "scipy.linalg", "scipy.special"}


def test_standard_input_gives_the_files_answer_and_is_not_overwritten(command):
    with Path("data.csv").open() as stream:
        refused = subprocess.run([*KENTROPY, "diverse", "-", "-n3", "-odata.csv"], stdin=stream, **PIPES)
        expected = command("diverse data.csv -n 3")
        piped = subprocess.run([*KENTROPY, "diverse", "-", "-n3"], stdin=stream, text=True, **PIPES)
    assert refused.returncode == 2 and b"would overwrite" in refused.stderr
    assert piped.stdout == expected.out and "compiling" not in piped.stderr


def test_only_a_real_compilation_is_announced(capsys):
    import numba

    from kentropy.runtime.compiling import announce_compilation

    double, halve = numba.njit(lambda x: 2 * x), numba.njit(lambda x: x / 2)
    for announcements in (1, 0):
        with announce_compilation():
            assert halve(double(1)) == 1
        assert capsys.readouterr().err.count("compiling") == announcements


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_closed_pipe_ends_the_command_silently(command):
    with subprocess.Popen([*KENTROPY, "diverse", "data.csv", "-n3", "-q"], **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_leaves_no_traceback_and_no_file(command):
    Path("slow.py").write_text(
        "import time\ndef pick(X, n, *, kernel, seed):\n    print('started')\n    time.sleep(60)\n"
    )
    line = [*KENTROPY, "diverse", "data.csv", "-n3", "-q", "--method=slow.py:pick", "-oout.csv"]
    with subprocess.Popen(
        line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **PIPES
    ) as process:
        assert process.stderr.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"kentropy: interrupted", 130)
    assert not list(Path().glob("*out.csv"))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_inside_a_query_is_an_interruption(command):
    Path("slow.py").write_text(
        "import os, signal, threading\nfrom kentropy.tables import duck\n"
        "def pick(X, n, *, kernel, seed):\n"
        "    with duck.connect() as connection:\n"
        "        connection.execute('set threads = 1')\n"
        "        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()\n"
        "        while True: connection.execute('select sum(hash(range)) from range(500000000)').fetchall()\n"
    )
    line = [*KENTROPY, "diverse", "data.csv", "-n3", "-q", "--method=slow.py:pick"]
    done = subprocess.run(line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **PIPES)
    assert (done.stderr.strip(), done.returncode) == (b"kentropy: interrupted", 130)


def test_only_bad_input_gives_status_2_and_a_bug_keeps_its_traceback(command):
    Path("mine.py").write_text(
        "import kentropy as ke\n"
        "def declines(X, n, *, kernel, seed): raise ke.InputError('too few')\n"
        "def fails(X, n, *, kernel, seed): return X @ X\n"
    )
    declined = command("diverse data.csv -n3 -q --method mine.py:declines")
    assert (declined.status, declined.err) == (2, "kentropy: error: too few\n")
    with pytest.raises(ValueError, match="matmul"):
        command("diverse data.csv -n3 --method mine.py:fails")
