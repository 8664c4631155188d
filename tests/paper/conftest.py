"""Tests marked `latex` need TeX Live, and run only under `make test-paper`."""

import shutil

import pytest

INSTALL = "apt-get install --no-install-recommends latexmk texlive-latex-recommended poppler-utils"


def pytest_configure(config):
    config.addinivalue_line("markers", "latex: needs TeX Live; run by make test-paper")


@pytest.fixture(autouse=True)
def _only_when_asked_for(request):
    if request.node.get_closest_marker("latex"):
        if request.config.option.markexpr != "latex":
            pytest.skip("run by make test-paper")
        if not all(map(shutil.which, ("latexmk", "pdflatex", "pdftotext"))):
            pytest.exit(f"These tests need TeX Live and Poppler. On Debian or Ubuntu: {INSTALL}", 1)
