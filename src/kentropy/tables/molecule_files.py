"""SMILES files and SD files, as tables and from them."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

from kentropy.runtime.extras import require
from kentropy.tables.cells import as_cells, cell_text
from kentropy.tables.delimited import read_delimited
from kentropy.tables.names import unique_names
from kentropy.tables.options import Options
from kentropy.tables.table import Table

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can")
MOLECULE_SUFFIXES = (*SMILES_SUFFIXES, ".sdf")

_SMILES_AND_REST = re.compile(r'"?([^\s,;"]*)"? *[\t,;]? *(.*)')
_END_OF_STRUCTURE = "\nM  END"


def read_smiles(text: str, options: Options) -> tuple[Table, list[int] | None]:
    """A table if the first line is a header, and otherwise a SMILES, a name and further cells after tabs.

    The rows' line numbers come with it, where they are known.
    """
    numbered = enumerate(text.split("\n"), 1)
    lines = {number: line.strip(" ") for number, line in numbered if line.strip()}
    first = next(iter(lines.values()), "")
    commented = re.match(r"#\s*smiles(\t|$| \S+$)", first, re.I)
    lines = {number: line for number, line in lines.items() if not line.startswith("#")}
    lines = {0: first.lstrip("# ")} | lines if commented else lines
    first = next(iter(lines.values()), "")
    if options.header or (options.header is None and re.search(r"smiles\b", first, re.I)):
        separator = options.separator or next((mark for mark in "\t,;" if mark in first), " ")
        if separator not in " \t":
            said = dataclasses.replace(options, header=True, header_rows=1, separator=separator)
            return read_delimited((f"{line}\n" for line in lines.values()), said), None
        del lines[min(lines)]
        header = first.split("\t" if separator == "\t" else None)
        # The last cell may be a name with spaces in it.
        most = max(1, len(header) - 1)
        rows = [line.split("\t") if "\t" in line else line.split(None, most) for line in lines.values()]
    else:
        header, cells = ["smiles"], (_SMILES_AND_REST.findall(line)[0] for line in lines.values())
        parting = None if options.separator == " " else options.separator or "\t"
        rows = [[smiles, *rest.split(parting)] if rest else [smiles] for smiles, rest in cells]
    width = max(map(len, [header, *rows]))
    header = [*header, *["name"] * (len(header) == 1), *[""] * width][:width]
    columns = [as_cells([row[place] if place < len(row) else "" for row in rows]) for place in range(width)]
    return Table(header, columns, options), list(lines)


def read_sdf(text: str, options: Options) -> Table:
    """Each record's SMILES, title and properties. A record that RDKit cannot parse has a blank SMILES."""
    chemistry = require("rdkit.Chem")
    smiles, titles, blocks, records = [], [], [], []
    with require("rdkit.rdBase").BlockLogs():
        for record in re.split(r"^\$\$\$\$.*\n?", text, flags=re.M):
            if record.strip():
                block, end, rest = record.partition(_END_OF_STRUCTURE)
                molecule = chemistry.MolFromMolBlock(block + end + "\n")
                smiles.append("" if molecule is None else chemistry.MolToSmiles(molecule))
                titles.append(block.partition("\n")[0])
                blocks.append(block + end + "\n")
                records.append(dict(re.findall(r"^>[^<\n]*<(.*)>.*\n((?: *\S.*\n?)*)", rest, re.M)))
    names = list(dict.fromkeys(name for record in records for name in record))
    cells = [[record.get(name, "").removesuffix("\n") for record in records] for name in names]
    columns = list(map(as_cells, [smiles, titles, *cells]))
    return Table(["smiles", "name", *names], columns, options, molblocks=blocks)


def smiles_text(header: list[str], rows: list[list[Any]], smiles: int, own: int) -> str:
    """With a header and tabs. Toolkits expect the SMILES and then a name, so the `own` columns go last."""
    order = [smiles, *(place for place in range(own, len(header)) if place != smiles), *range(own)]
    names = unique_names(name or "unnamed" for name in ["smiles", *(header[place] for place in order[1:])])
    lines = [names, *([cell_text(row[place]) for place in order] for row in rows)]
    return "".join("\t".join(" ".join(cell.split()) for cell in line) + "\n" for line in lines)


def sdf_text(header: list[str], rows: list[list[Any]], smiles: int, blocks: Sequence[str] | None) -> str:
    """The `blocks` of an SD file go back as they came, coordinates and all. Otherwise RDKit draws them."""
    # An SD file's structure and title are in its blocks already.
    held = [smiles] if blocks is None else [smiles, smiles + 1]
    if blocks is None:
        title = next((place for place, name in enumerate(header) if name.lower() == "name"), None)
        held += [] if title is None else [title]
        blocks = [_drawn(cell_text(row[smiles]), "" if title is None else row[title]) for row in rows]
    places = [place for place in range(len(header)) if place not in held]
    names = unique_names(" ".join(header[place].split()) or "unnamed" for place in places)
    return "".join(
        block + "".join(map(_property, names, (row[place] for place in places))) + "$$$$\n"
        for block, row in zip(blocks, rows, strict=True)
    )


def _drawn(smiles: str, title: Any) -> str:
    chemistry = require("rdkit.Chem")
    with require("rdkit.rdBase").BlockLogs():
        molecule = (smiles.isascii() and chemistry.MolFromSmiles(smiles.strip())) or chemistry.Mol()
    block = chemistry.MolToMolBlock(molecule).partition("\n")[2]
    return _lines(" ".join(cell_text(title).split())).rstrip("\n") + "\n" + block


def _property(name: str, cell: Any) -> str:
    lines = _lines(cell_text(cell))
    return f">  <{name}>\n{lines}\n" if lines else ""


def _lines(text: str) -> str:
    """An empty line would end the property, and $$$$ the record."""
    return "".join(f"{' ' * line.startswith('$$$$')}{line}\n" for line in text.splitlines() if line.strip())
