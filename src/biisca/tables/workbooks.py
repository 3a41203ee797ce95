"""Reading and writing xlsx."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from typing import Any

from biisca.errors import BiiscaError
from biisca.tables.cells import Row, cell_text
from biisca.tables.columns import listed, roles_named, simplified
from biisca.tables.documents import Documents
from biisca.tables.headers import ROWS_SEARCHED, find_header, unique_names
from biisca.tables.limits import OnBadLine
from biisca.tables.options import ReadOptions
from biisca.tables.sources import Source

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_575, 16_384, 32_767  # a sheet's own limits, the header apart
_EXACT_INTEGERS = 10**15  # a spreadsheet keeps 15 digits
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_OTHER_FORMAT = "Write CSV or Parquet instead."


def open_workbook(source: Source, options: ReadOptions) -> Documents:
    """The sheet that was named, or else the only one with replies."""
    from python_calamine import CalamineWorkbook

    with _reading(source), source.as_file().open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
        sheet: Any = workbook.get_sheet_by_name(_choose_sheet(workbook, source, options), load_merged_cells=False)
        above, header = _header(sheet, options)
    if not header:
        raise BiiscaError(f"The sheet {sheet.name!r} of {source.name} has no header. Put the names on top.")
    names = unique_names(header)

    def read(_on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        last_row = sheet.end[0] + 1 if sheet.end else 1
        for number, cells in enumerate(islice(sheet.iter_rows(preserve_errors=True), above + 1, None), above + 2):
            if cells.count("") < len(cells):
                source.share_read = number / last_row
                yield number, dict(zip(names, map(_read_cell, cells), strict=False))

    title = f", header in row {above + 1}" if above else ""
    return Documents(f"sheet {sheet.name!r}{title}", read, names, unit="row")


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except CalamineError as error:
        raise BiiscaError(f"Cannot read {source.name} as a workbook ({error}). Save it again as xlsx.") from error


def _choose_sheet(workbook: Any, source: Source, options: ReadOptions) -> str:
    from python_calamine import SheetVisibleEnum

    names: list[str] = workbook.sheet_names
    if options.sheet is not None:
        matches = [name for name in names if simplified(name) == simplified(options.sheet)]
        if options.sheet not in names and not matches:
            raise BiiscaError(f"{source.name} has no sheet {options.sheet!r}. Its sheets are {listed(names)}.")
        return options.sheet if options.sheet in names else matches[0]
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible] or names
    if len(names) == 1:
        return names[0]
    headers = {name: _header(workbook.get_sheet_by_name(name, load_merged_cells=False), options)[1] for name in names}
    candidates = [name for name, header in headers.items() if "reply" in roles_named(header, options)]
    candidates = candidates or [name for name, header in headers.items() if header] or names
    if len(candidates) != 1:
        raise BiiscaError(f"In {source.name}, the sheet could be any of {listed(candidates)}. Choose with --sheet.")
    return candidates[0]


def _header(sheet: Any, options: ReadOptions) -> tuple[int, list[str]]:
    """How many rows lie above the header, and its names; none if the sheet is blank."""
    if not sheet.start:
        return 0, []
    first_rows = islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + ROWS_SEARCHED)
    rows = [[cell_text(_read_cell(cell)) for cell in cells] for cells in first_rows]
    index = find_header(rows, options)
    return (0, []) if index is None else (sheet.start[0] + index, rows[index])


def _read_cell(cell: Any) -> Any:
    if type(cell) is float and cell.is_integer() and abs(cell) < 2**53:  # a sheet has no integers of its own
        return int(cell)
    return None if cell == "" else getattr(cell, "value", cell)  # an error such as #N/A has its text as its value


def check_row_count(count: int) -> None:
    """Refuse more rows than a sheet holds."""
    if count > MAX_ROWS:
        raise BiiscaError(f"A sheet holds {MAX_ROWS:,} rows, and there are more. {_OTHER_FORMAT}")


def write_workbook(path: Path, columns: Sequence[str], batches: Iterable[Sequence[Row]]) -> None:
    """One sheet, in which text is always text."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(columns) > MAX_COLUMNS:
        raise BiiscaError(f"A sheet holds {MAX_COLUMNS:,} columns, not {len(columns):,}. {_OTHER_FORMAT}")
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _Sheet(workbook, columns)
        try:
            sheet.fill(chain.from_iterable(batches))
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from error
        finally:
            with suppress(OSError):  # XlsxWriter leaves its scratch file open when it is stopped
                sheet.worksheet.row_data_fh.close()


class _Sheet:
    def __init__(self, workbook: Any, columns: Sequence[str]) -> None:
        self.worksheet = workbook.add_worksheet()
        self._columns = columns
        self._bold = workbook.add_format({"bold": True})
        self._wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        self._dates = {kind: workbook.add_format({"num_format": shown}) for kind, shown in _DATE_FORMATS.items()}

    def fill(self, rows: Iterator[Row]) -> None:
        first_rows = list(islice(rows, 100))
        for column, name in enumerate(self._columns):
            longest = max([len(name), *(len(cell_text(row.get(name))) for row in first_rows)])
            self.worksheet.set_column(column, column, min(longest + 3, 60), self._wrapped if longest > 57 else None)
            self._write_text(0, column, name, self._bold)
        self.worksheet.freeze_panes(1, 0)
        for number, row in enumerate(chain(first_rows, rows), 1):
            check_row_count(number)
            for column, cell in enumerate(map(row.get, self._columns)):
                if cell is not None:
                    self._write(number, column, cell)

    def _write(self, row: int, column: int, cell: Any) -> None:
        kind = type(cell)
        if kind is bool:
            self.worksheet.write_boolean(row, column, cell)
        elif (kind is int and abs(cell) < _EXACT_INTEGERS) or (kind is float and isfinite(cell)):
            self.worksheet.write_number(row, column, cell)
        elif kind in self._dates:
            self.worksheet.write_datetime(row, column, cell, self._dates[kind])
        elif text := cell_text(cell):
            self._write_text(row, column, text)

    def _write_text(self, row: int, column: int, text: str, *style: Any) -> None:
        length = len(text)
        if not text.isascii():
            text = text.encode(errors="replace").decode()  # half an emoji has no place in XML
            length = len(text.encode("utf-16-le")) // 2
        if length > MAX_CELL:
            raise BiiscaError(
                f"Row {row:,} has {length:,} characters in {self._columns[column][:40]!r}, "
                f"and a sheet's cell holds {MAX_CELL:,}. {_OTHER_FORMAT}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            self.worksheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
        else:
            self.worksheet.write_string(row, column, text, *style)
