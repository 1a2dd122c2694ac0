"""Excel workbooks (.xlsx)."""

import io
import warnings
import zipfile
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from cp4gen.formats.grid import Cells, cells_of
from cp4gen.formats.layout import Layout, find, some
from cp4gen.formats.limits import check_archive


def load(content: bytes, layout: Layout) -> Cells:
    import openpyxl

    check_archive(zipfile.ZipFile(io.BytesIO(content)))
    # openpyxl warns of styles and extensions that it skips, none of which hold values.
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
    ):
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # many programs record a wrong size
        if layout.sheet is None:
            name = next((name for name, sheet in sheets.items() if _has_table(sheet)), next(iter(sheets)))
        else:
            name = find(layout.sheet, sheets, "sheet")
        cells = cells_of([_text(cell) for cell in row] for row in sheets[name].iter_rows())
    if others := [other for other in sheets if other != name]:
        return replace(cells, notes=(f"Read sheet {name}, and not {some(others)}; `sheet` chooses another.",))
    return cells


def _has_table(sheet: Any) -> bool:
    rows = islice(sheet.iter_rows(values_only=True), 100)
    numeric = sum(any(isinstance(value, int | float) for value in row) and len(row) > 1 for row in rows)
    return bool(sheet.sheet_state == "visible" and numeric > 1)


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    # The format 00 is how a sheet shows the location 2 as 02.
    if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)
