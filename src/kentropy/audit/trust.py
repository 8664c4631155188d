"""Whose code an audit may run. Pointing it at a folder is no permission to run what lies there."""

from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.finding import find_code
from kentropy.store.layout import USERS_STUDIES


def trusted_home(results: Path, trust: bool) -> Path | None:
    """The working folder, unless its studies and the results overlap; with `trust`, that of the results."""
    results, here = results.resolve(), Path.cwd()
    if trust:
        return results.parent
    studies = (here / USERS_STUDIES).resolve()
    return None if studies.is_relative_to(results) or results.is_relative_to(studies) else here


def may_run(name: str, home: Path | None, results: Path, manifest: Mapping[str, Any] | None) -> bool:
    """Whether a function that the results name is that of their run, in a trusted file.

    Their word alone must not start a file, so they have to be the very results of the trusted folder.
    """
    place = name.rpartition(":")[0]
    if home is None or manifest is None or home != results.resolve().parent or not place.endswith(".py"):
        return False
    with chdir(home):
        try:
            code = find_code(place)
        except InputError:
            return False
    recorded = {each["sha256"] for each in manifest["inputs"]}
    is_placed = code.path.is_relative_to(home) and not code.path.is_relative_to(results.resolve())
    return is_placed and recorded.issuperset(code.sha256.values())
