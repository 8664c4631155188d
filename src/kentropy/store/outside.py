"""Keeps absolute paths out of every result, by giving the jobs a relative name for each.

A folder outside the working one is reached through a link in `scratch/outside/`, named by a hash of its path.
"""

import hashlib
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

OUTSIDE = "scratch/outside"
# In an archive, the user's modules that the run found on Python's path.
MODULES = f"{OUTSIDE}/modules"
_PATH_KEYS = ("file", "files", "corpus", "source")
_MODEL_PREFIX = "sentences:"
_RESERVED = ("results", "scratch", "logs", "timings", ".snakemake", "config.yaml")
_START = r"""(?<![^\s'"(=])"""
_ABSOLUTE = re.compile(_START + r"""/(?:[^\s/'"]+/)+""")


def map_paths(
    value: Any, change: Callable[[str], str], is_file: Callable[[str], bool], key: Any = None
) -> Any:
    """A copy of a config with `change` applied to each path. `is_file` finds those under other keys."""
    if isinstance(value, Mapping):
        return {
            map_paths(inner, change, is_file): map_paths(item, change, is_file, inner)
            for inner, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [map_paths(item, change, is_file, key) for item in value]
    if not isinstance(value, str):
        return value
    if value.startswith(_MODEL_PREFIX):
        return _MODEL_PREFIX + change(value.removeprefix(_MODEL_PREFIX))
    return change(value) if key in _PATH_KEYS or ".py:" in value or is_file(value) else value


def without_absolute_paths(config: Mapping[str, Any]) -> dict[str, Any]:
    """Also makes the links that the new names go through."""
    return map_paths(config, _relative_name, lambda text: os.access(_expanded(text), os.F_OK))


def _expanded(text: str) -> Path:
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def _relative_name(text: str) -> str:
    path = _expanded(text)
    if not path.is_absolute() or not path.name:
        return text
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd()).as_posix()
    # A pattern may have wildcards in its folders too.
    parent = next(each for each in path.parents if each.is_dir() or not {*"*?["} & {*str(each)})
    link = Path(OUTSIDE, hashlib.sha256(bytes(parent)).hexdigest()[:8])
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(parent, target_is_directory=True)
    return (link / path.relative_to(parent)).as_posix()


def links(folder: Path) -> dict[str, Path]:
    """The target of each link, by its name from the working folder."""
    found = sorted(path for path in (folder / OUTSIDE).glob("*") if path.is_symlink())
    return {f"{OUTSIDE}/{path.name}": path.readlink() for path in found}


def as_the_user_wrote(message: str, folder: Path) -> str:
    """For the console, which is no result."""
    if OUTSIDE not in message:
        return message
    targets = links(folder)
    return re.sub(rf"{OUTSIDE}/\w+", lambda name: str(targets.get(name[0], name[0])), message)


def hide_folders(message: str) -> str:
    """A message for a result: each absolute path in it becomes relative, or else `…/NAME`."""
    if "/" not in message:
        return message
    # Only the folders that are known can be told from the text after them when they have spaces.
    known = {str(target.resolve()): f"{name}/" for name, target in links(Path()).items()} | {
        str(Path.cwd()): ""
    }
    for folder in sorted(known.keys() - {"/"}, key=len, reverse=True):
        message = re.sub(_START + re.escape(f"{folder}/"), known[folder], message)
    return _ABSOLUTE.sub("…/", message)


def hide_in(record: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """A record whose message, if it has one under this key, names no folder."""
    return {**record, key: hide_folders(record[key])} if key in record else record


def portable_path(text: str) -> str:
    """Where an archive keeps a file: in the working folder, apart from all that a run writes."""
    parts = os.path.normpath(text).split("/")
    if parts[0] == "…":
        return "/".join([MODULES, *parts[1:]])
    if levels := parts.count(".."):
        return "/".join([OUTSIDE, f"up{levels}", *parts[levels:]])
    if len(parts) > 1 and is_reserved("/".join(parts)):
        return "/".join([OUTSIDE, "moved", *parts])
    return text


def is_reserved(name: str) -> bool:
    """Whether a run writes there, and so may take what it finds there for its own work."""
    return name.casefold().partition("/")[0] in _RESERVED and not name.startswith(f"{OUTSIDE}/")
