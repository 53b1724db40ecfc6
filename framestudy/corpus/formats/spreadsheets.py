"""Workbooks: xlsx, xls and ods."""

import zipfile
from collections.abc import Collection, Iterator
from itertools import compress
from pathlib import Path
from xml.etree.ElementTree import Element

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from framestudy.corpus.formats.cells import HEADER_WITHIN, Rows, find_header
from framestudy.errors import InputError
from framestudy.spelling import cell, suggest

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _open(path: Path, only: str | None = None) -> dict[str, CalamineSheet]:
    merged = path.suffix.lower() != ".ods"
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if only in (None, name)]
            return {name: book.get_sheet_by_name(name, load_merged_cells=merged) for name in names}
    except CalamineError as error:
        raise InputError(
            f"{path.name} is not a whole workbook ({error}). Save it again."
        ) from error


def _values(sheet: CalamineSheet) -> list[list]:
    return sheet.to_python(skip_empty_area=False, preserve_errors=True)


def _strings(sheet: CalamineSheet) -> list[list[str]]:
    """An error is the text that it shows, such as #N/A, so that it cannot pass for a blank."""
    from python_calamine import CellError

    return [
        [v.value if isinstance(v, CellError) else cell(v) for v in row] for row in _values(sheet)
    ]


def typed_values(path: Path) -> Iterator[object]:
    return (value for sheet in _open(path).values() for row in _values(sheet) for value in row)


def read_sheets(path: Path, only: str | None = None) -> dict[str, list[list[str]]]:
    return {name: _strings(sheet) for name, sheet in _open(path, only).items()}


def read_workbook(path: Path, wanted: Collection[str], sheet: str | None) -> tuple[list[str], Rows]:
    opened = _open(path)
    sheets = {name: _strings(page) for name, page in opened.items()}
    if sheet is None:
        fitting = [n for n, rows in sheets.items() if find_header(rows[:HEADER_WITHIN], wanted)[0]]
        if len(fitting) > 1:
            raise InputError(
                f"{path.name} has a table on several sheets ({', '.join(fitting)}). "
                "Name one with `sheet:`, or save it on its own."
            )
        sheet = [*fitting, *sheets][0]
    if sheet not in sheets:
        raise InputError(f'{path.name} has no sheet "{sheet}". {suggest(sheet, sheets)}')
    rows = sheets[sheet] or [[]]
    above = find_header(rows[:HEADER_WITHIN], wanted)[2]
    filled = [any(row) for row in rows]  # a row that is all merged into the one above is not a row
    for top, bottom, column in _merged(path, opened[sheet]):
        if above < top < len(rows) and column < len(rows[top]):
            for row in compress(rows[top + 1 : bottom + 1], filled[top + 1 : bottom + 1]):
                row[column] = rows[top][column]
    return rows[above], enumerate(rows[above + 1 :], above + 2)


def _merged(path: Path, sheet: CalamineSheet) -> list[tuple[int, int, int]]:
    """The first row, last row and column of each merged cell. Its value holds for all its rows."""
    if path.suffix.lower() == ".ods":
        return list(_merged_in_ods(path, sheet.name))
    return [(top, bottom, column) for (top, column), (bottom, _) in sheet.merged_cell_ranges]


def _merged_in_ods(path: Path, sheet: str) -> Iterator[tuple[int, int, int]]:
    """calamine does not report these."""
    from defusedxml import ElementTree

    def number(element: Element, name: str) -> int:
        return int(element.get(f"{ODS_TABLE}number-{name}", 1))

    with zipfile.ZipFile(path) as archive:
        tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{ODS_TABLE}table")
    table = next(table for table in tables if table.get(f"{ODS_TABLE}name") == sheet)
    top = 0
    for row in table.iter(f"{ODS_TABLE}table-row"):
        column = 0
        for element in row:
            if number(element, "rows-spanned") > 1:
                yield top, top + number(element, "rows-spanned") - 1, column
            column += number(element, "columns-repeated")
        top += number(row, "rows-repeated")
