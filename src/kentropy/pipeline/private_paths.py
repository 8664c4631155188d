"""Keeps the folders of the user's machine out of the manifest and the report, which are made to be shared."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

_START = r"""(?<![^\s'"(=])"""
_ABSOLUTE = re.compile(_START + r"""/(?:[^\s/'"]+/)+""")


class PathHider:
    """Shortens each absolute path to `…/NAME`. The config tells where folders with spaces in them end."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        named = [PurePosixPath(text).parent for text in _texts(config) if text.startswith("/")]
        folders = sorted({f"{folder}".rstrip("/") + "/" for folder in [*named, Path.cwd()]}, reverse=True)
        self._known = re.compile(rf"{_START}(?:{'|'.join(map(re.escape, folders))})(?=\S)")

    def __call__(self, value: Any) -> Any:
        """A copy of a text, or of any nest of lists and mappings."""
        if isinstance(value, str):
            return _ABSOLUTE.sub("…/", self._known.sub("…/", value))
        if isinstance(value, Mapping):
            return {self(key): self(item) for key, item in value.items()}
        return [self(item) for item in value] if isinstance(value, list | tuple) else value


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
