"""Finds the studies: ours, and those in a user's `studies/`. docs/own-code.md says what a folder holds."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import jsonschema
import yaml

from kentropy.runtime.errors import InputError, reading
from kentropy.runtime.user_code.loading import load_names
from kentropy.store.layout import USERS_STUDIES, workflow_home


class StudyFolder(NamedTuple):
    """`home` is the working folder of a user's study, and None for ours."""

    path: Path
    declaration: dict[str, Any]
    home: Path | None = None

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_users(self) -> bool:
        return self.home is not None

    def module(self, name: str) -> str:
        """The full name of one of its Python files, or of `file:function`. A user's is a path from `home`."""
        if not self.is_users:
            return f"kentropy.studies.{self.name}.{name}"
        file, colon, function = name.partition(":")
        return f"{USERS_STUDIES}/{self.name}/{file}.py{colon}{function}"

    def has(self, name: str) -> bool:
        return (self.path / f"{name}.py").is_file()

    def load(self, name: str) -> Any:
        if self.home is None:
            return import_module(self.module(name))
        with contextlib.chdir(self.home):
            return SimpleNamespace(**load_names(self.module(name)))


def study_folders(home: Path | None = None, names: Collection[str] | None = None) -> list[StudyFolder]:
    """Ours, and the user's only if their working folder is given; all of them unless some are named."""
    folders = list(_our_folders())
    if home is not None:
        folders += [_users_folder(file, home) for file in sorted(home.glob(f"{USERS_STUDIES}/*/study.yaml"))]
    return [folder for folder in folders if names is None or folder.name in names]


def modules_called(name: str, folders: Iterable[StudyFolder] | None = None) -> list[str]:
    """Such as every study's `claims`. A study need not have one."""
    return [folder.module(name) for folder in _having(name, folders)]


def load_all(name: str, folders: Iterable[StudyFolder] | None = None) -> Iterator[Any]:
    return (folder.load(name) for folder in _having(name, folders))


def _having(name: str, folders: Iterable[StudyFolder] | None) -> list[StudyFolder]:
    return [folder for folder in (_our_folders() if folders is None else folders) if folder.has(name)]


@cache
def _our_folders() -> list[StudyFolder]:
    files = sorted(Path(__file__).parent.glob("*/study.yaml"))
    return [StudyFolder(file.parent, yaml.safe_load(file.read_bytes())) for file in files]


def _users_folder(file: Path, home: Path) -> StudyFolder:
    name = file.parent.name
    check_study_name(name)
    schema = yaml.safe_load((workflow_home() / "workflow/schemas/study.schema.yaml").read_bytes())
    try:
        with reading(file):
            declaration = yaml.safe_load(file.read_bytes())
        jsonschema.validate(declaration, schema)
        jsonschema.Draft202012Validator.check_schema(declaration.get("config", {}))
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    except (jsonschema.ValidationError, jsonschema.SchemaError) as error:
        raise InputError(f"{file}, at {error.json_path}: {error.message}") from None
    return StudyFolder(file.parent, {"topic": name, "steps": {name: {}}} | declaration, home)


def check_study_name(name: str) -> None:
    if not (name.isascii() and name.isidentifier() and name[0].isalpha()):
        raise InputError(
            f"a study's name has only letters, digits and _, and a letter first, unlike {name!r}"
        )
    if name in ("claims", "datasets", "studies", *(folder.name for folder in _our_folders())):
        raise InputError(f"kentropy has a study or a section called {name}; give yours another name")
