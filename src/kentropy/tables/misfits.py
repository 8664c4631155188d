"""Columns of molecules, graphs or embeddings, which a table's kernel would pass over without a word."""

import re

from kentropy.runtime.errors import InputError
from kentropy.tables.parse import Column

_LIST_START = re.compile(r"\s*\[\s*[-+]?\.?\d")
_SMILES = re.compile(r"(?:\[[^\[\] ]+\]|Br|Cl|[BCNOPSFIbcnops\d()=#/\\.%:*-])+")
# A branch, a double bond or an aromatic ring, which codes and sequences lack.
_STRUCTURE = re.compile(r"[Cc]\d?\([=A-Zc\[]|C=[CNO]|c1[cn]")


def is_printed_list(cell: object) -> bool:
    return isinstance(cell, str) and bool(_LIST_START.match(cell)) and cell.rstrip().endswith("]")


def objects_in(column: Column) -> tuple[str, str] | None:
    """What the column holds, and the kernel that compares such things."""
    sample, name = [text.strip() for text in column.sample], column.name
    spelt = [text for text in sample if _SMILES.fullmatch(text)]
    evident = "smiles" in name.lower() or 3 * sum(bool(_STRUCTURE.search(text)) for text in spelt) > len(
        sample
    )
    if 2 * len(spelt) > len(sample) and evident:
        return "molecules", "tanimoto"
    if name in ("edges", "links") and all(text.startswith("[") for text in sample):
        return "graphs", "wl"
    lengths = {len(text.replace(",", " ").strip("[] ").split()) for text in sample}
    if all(map(is_printed_list, sample)) and len(lengths) == 1:
        return "embeddings", "cosine"
    return None


def refuse_objects(column: Column) -> None:
    """For a column that would otherwise be carried along as an ID or as free text."""
    if found := objects_in(column):
        objects, kernel = found
        raise InputError(
            f"column {column.name!r} holds {objects}, which would not count. To compare them, use the kernel "
            f"{kernel} (--kernel {kernel}); to compare the other columns, "
            f"leave it out (--ignore {column.name!r})"
        )
