"""Finds the studies. docs/contributing.md says what a study's folder holds."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import yaml


class StudyFolder(NamedTuple):
    path: Path
    declaration: dict[str, Any]

    def module(self, name: str) -> str:
        """The full name of one of its Python files."""
        return f"kentropy.studies.{self.path.name}.{name}"


@cache
def study_folders() -> list[StudyFolder]:
    files = sorted(Path(__file__).parent.glob("*/study.yaml"))
    return [StudyFolder(file.parent, yaml.safe_load(file.read_bytes())) for file in files]


def modules_called(name: str) -> list[str]:
    """Such as every study's `claims`. A study need not have one."""
    return [folder.module(name) for folder in study_folders() if (folder.path / f"{name}.py").is_file()]


def load_all(name: str) -> Iterator[ModuleType]:
    return map(import_module, modules_called(name))
