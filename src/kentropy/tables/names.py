"""When two names or labels are the same, and how repeated names are told apart."""

import unicodedata
from collections.abc import Iterable

_STRAIGHT = str.maketrans("‘’“”–—−", "''\"\"---")


def fold(text: str) -> str:
    """Text without the differences of case, spacing, quotes and Unicode form that a reader overlooks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_STRAIGHT)
    return " ".join(text.replace("\0", "").casefold().split())


def fold_all(texts: list[str]) -> list[str]:
    """`fold` for each. Numbers and codes, the usual case, only change case."""
    joined = "".join(texts)
    plain = joined.isascii() and joined.isprintable() and " " not in joined
    return list(map(str.lower if plain else fold, texts))


def unique_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets `.1`, `.2` and so on."""
    repeats: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in repeats:
            repeats[name] += 1
            unique = f"{name}.{repeats[name]}"
        repeats[unique] = 0
    return list(repeats)
