"""The product as a user gets it: installed, outside the checkout, in an empty folder."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
# The worked example, whose selections at scale 0.3 are published.
SAMPLE = [*(tenths / 10 for tenths in range(-15, -2)), 0.45, 0.55, 0.65, 0.75, 0.85, 1.65, 1.75]
EXPECTED = {"diverse": [-1.5, -0.4, 0.65, 1.75], "coreset": [-1.2, -0.6, 0.65, 1.65]}
# Root ignores permissions unless it gives up this capability.
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def run(command, folder, status=0, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment = inherited | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr[-3000:]
    return done


def check_selections(kentropy, folder, **variables):
    (folder / "sample.csv").write_text("\n".join(map(str, ["x", *SAMPLE])))
    for job, expected in EXPECTED.items():
        output = run([*kentropy, job, "sample.csv", "-n", "4", "--scale", "0.3"], folder, **variables).stdout
        assert sorted(float(row["x"]) for row in csv.DictReader(output.splitlines())) == expected


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_the_wheel_selects_and_plans_the_pipeline_without_writing_to_itself(wheel, tmp_path):
    site, folder = tmp_path / "site", tmp_path / "empty"
    folder.mkdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    variables = {"PYTHONPATH": site, "PYTHONDONTWRITEBYTECODE": 1}
    before, kentropy = listing(site), [sys.executable, "-m", "kentropy"]

    found = run([sys.executable, "-c", "import kentropy; print(kentropy.__file__)"], folder, **variables)
    assert Path(found.stdout.strip()).is_relative_to(site)
    check_selections(kentropy, folder, **variables)
    run([*kentropy, "run", "--init", "tiny"], folder, **variables)
    plan = run([*kentropy, "run", "--dry-run"], folder, **variables)
    assert "draw_worked_example" in plan.stdout + plan.stderr
    assert listing(site) == before


def find_python(version):
    """On the path, or among pyenv's versions."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for candidate in [shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]:
        if candidate and subprocess.run([candidate, "--version"], capture_output=True).returncode == 0:
            return candidate
    pytest.skip(f"there is no Python {version}")


def install(environment, *requirements):
    """uv is quick, but does not read pip's settings."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", environment, "--system-certs"]
    quick = [*uv, "--link-mode=copy", "--compile-bytecode", *requirements]
    if subprocess.run(quick, cwd=environment, capture_output=True).returncode:
        run([environment / "bin" / "python", "-m", "pip", "install", *requirements], environment)


@pytest.mark.install
@pytest.mark.parametrize(("version", "source"), [("3.11", "git"), ("3.12", "wheel"), ("3.13", "wheel")])
def test_a_clean_read_only_install_runs_everything(version, source, wheel, tmp_path):
    environment, folder, elsewhere = tmp_path / "environment", tmp_path / "empty", tmp_path / "elsewhere"
    shutil.copytree(CHECKOUT / "examples", elsewhere)
    folder.mkdir()
    run([find_python(version), "-m", "venv", environment], tmp_path)
    install(environment, wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}")
    kentropy = [*OBEYING_PERMISSIONS, environment / "bin" / "kentropy"]
    molecules = [*kentropy, "diverse", "data/molecules.smi", "-n", "4"]

    advice = run(molecules, elsewhere, status=2).stderr
    install(environment, *advice.partition("python -m pip install")[2].split())

    run(["chmod", "-R", "a-w", environment], tmp_path)
    try:
        run([*OBEYING_PERMISSIONS, "touch", environment / "probe"], tmp_path, status=1)
        # With nowhere to keep compiled code, each call compiles afresh.
        nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "KENTROPY_CACHE_DIR"), environment)
        check_selections(kentropy, elsewhere, **nowhere)

        cache = {"KENTROPY_CACHE_DIR": tmp_path / "compiled"}
        for command in molecules, [*kentropy, "diverse", "data/reviews.txt", "-n", "4", "--kernel", "tfidf"]:
            assert len(run(command, elsewhere, **cache).stdout.splitlines()) == 1 + 4
        run([*kentropy, "run", "--dry-run"], folder, **cache)
        run([*kentropy, "run", "--init", "tiny"], folder, **cache)
        run([*kentropy, "run"], folder, **cache)
        assert (folder / "results" / "report.html").stat().st_size > 0
        run([*kentropy, "audit"], folder, **cache)
    finally:
        run(["chmod", "-R", "u+w", environment], tmp_path)
    shutil.rmtree(environment)
