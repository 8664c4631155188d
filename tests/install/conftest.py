"""Tests marked `install` build clean environments, which takes minutes and a package index."""

import subprocess
import sys
from pathlib import Path

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "install: builds clean environments; run by make test-install")


def pytest_collection_modifyitems(config, items):
    if "install" not in config.option.markexpr:
        for item in items:
            if item.get_closest_marker("install"):
                item.add_marker(pytest.mark.skip(reason="run by make test-install"))


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    return next(folder.glob("*.whl"))
