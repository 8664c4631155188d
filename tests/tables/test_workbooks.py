"""The workbook formats other than .xlsx. Each holds a title, then CELLS."""

import struct
import zipfile
from pathlib import Path

import pytest

from kentropy.tables.read import read_table

CELLS = [["site", "depth", "code"], ["north", 1.5, "007"], ["café", 12, "=1+1"], ["south", -3, "x"]]
ROWS = [["Survey"], [], *CELLS]


def archive(path, parts):
    with zipfile.ZipFile(path, "w") as stream:
        for name, content in parts.items():
            stream.writestr(name, content)
    return path


def ods(folder):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="data">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    return archive(folder / "data.ods", parts | {"META-INF/manifest.xml": "<manifest/>"})


def xlsb(folder):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, len(ROWS) - 1, 0, 2)) + record(0x91)
    for line, row in enumerate(ROWS):
        sheet += record(0, struct.pack("<I", line) + bytes(13))
        for place, value in enumerate(row):
            kind, body = (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            sheet += record(kind, struct.pack("<2I", place, 0) + body)
    listed = record(0x9C, struct.pack("<2I", 0, 1) + text("rId1") + text("data"))
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="rId1" Type="{office}/{{}}" Target="{{}}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": link.format("worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": record(0x83) + record(0x8F) + listed + record(0x90) + record(0x84),
        "xl/worksheets/sheet1.bin": sheet + record(0x92) + record(0x82),
    }
    return archive(folder / "data.xlsb", parts)


def xls(_):
    """ROWS, saved by xlwt."""
    return Path(__file__).with_name("survey.xls")


@pytest.mark.parametrize("write", [ods, xlsb, xls])
def test_a_workbook_gives_its_cells(tmp_path, write):
    table = read_table(write(tmp_path))
    assert [table.header, *table.rows(range(len(table)))] == CELLS
    assert table.texts("depth") == ["1.5", "12", "-3"]


@pytest.mark.parametrize("write", [ods, xlsb, xls])
def test_a_workbook_that_was_cut_short_is_refused(tmp_path, write):
    whole = write(tmp_path)
    cut = tmp_path / f"cut{whole.suffix}"
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    with pytest.raises(ValueError, match="not a workbook that can be opened"):
        read_table(cut)
