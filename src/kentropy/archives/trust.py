"""Finds all in an archive that could run code or reach outside its folder, without running any of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

# No program that a run starts looks for a file of these kinds, or executes one.
_DATA = re.compile(
    r"(?is).*\.(csv|tsv|tab|txt|dat|json|jsonl|ndjson|parquet|pq|xls[xb]?|ods|np[yz]|mtx|smi|smiles|sdf"
    r"|conllu?|iob|bio|fa|fasta|gz|zst|png|jpg|pdf)"
)
# FILE.py:FUNCTION or MODULE:FUNCTION; a model, whose files may hold code; Snakemake's switch for templates.
_CODE = re.compile(r"(?is).*\.py:.*|.+:\w+|sentences:.*|__.*")
_BUILT_IN_KERNEL = re.compile(r"(?i)(wl|tanimoto):\w+")
_LEAVES_THE_FOLDER = re.compile(r"(?s)([/~]|\w+://|(.*/)?\.\.(/|\Z)).*")
# The values in these sections are only shown to readers.
_PROSE = ("figures", "report")


def needing_trust(config: Mapping[str, Any], files: Iterable[str]) -> list[str]:
    """The files that are not plainly data, and the config's words that name code or a place outside."""
    found = [name for name in files if not _DATA.fullmatch(name)]
    for key, text in _texts({key: section for key, section in config.items() if key not in _PROSE}):
        is_code = _CODE.fullmatch(text) and not (key == "kernel" and _BUILT_IN_KERNEL.fullmatch(text))
        if is_code or _LEAVES_THE_FOLDER.fullmatch(text):
            found.append(text)
    return [*dict.fromkeys(found)]


def _texts(value: Any, key: str | None = None) -> Iterator[tuple[str | None, str]]:
    """Each text with the key that it lies under, and each key."""
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield None, inner
            yield from _texts(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, str):
        yield key, value
