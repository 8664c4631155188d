"""Excel and OpenDocument spreadsheets, read by calamine."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from kentropy.runtime.errors import InputError
from kentropy.tables.layout import table_from_rows
from kentropy.tables.options import Options
from kentropy.tables.table import Table


def read_workbook(path: Path, options: Options) -> Table:
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise InputError(f"there is no sheet {options.sheet!r}; the sheets are {book.sheet_names}")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = [options.sheet] if options.sheet else visible
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods") for name in names
        ]
    except CalamineError as error:
        raise InputError(f"it is not a workbook that can be opened ({error})") from None
    # A cover sheet or a page of notes is much smaller than the data.
    most = max((sheet.height * sheet.width for sheet in sheets), default=0)
    if not most:
        raise InputError("it is empty")
    sheet = next(sheet for sheet in sheets if 4 * sheet.height * sheet.width >= most)
    table = table_from_rows(map(_whole, _unmerged(sheet)), options)
    if len(sheets) > 1:
        table.notes.insert(0, f"read the sheet {sheet.name!r}, one of {len(sheets)} (--sheet picks another)")
    return table


def _unmerged(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down over several rows belongs to each of them. calamine sees none in .ods."""
    rows, (top, left) = sheet.to_python(), sheet.start
    with suppress(MergedCellsNotSupported):
        for (first, column), (last, last_column) in sheet.merged_cell_ranges:
            if column == last_column and first >= top and 0 <= column - left < sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
    return rows


def _whole(row: list[Any]) -> list[Any]:
    """A workbook stores 12 as 12.0."""
    return [
        int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell for cell in row
    ]
