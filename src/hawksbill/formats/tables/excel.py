"""Workbooks: each visible sheet with data is a table."""

import io
import zipfile
from pathlib import Path
from typing import Any

import fastexcel
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import TEXT, as_text
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.held import InputFile
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files, margins
from hawksbill.formats.tables.excel_writer import TIME_ONLY_DAY, write_workbook
from hawksbill.formats.tables.header import check_width, distinct_names, find_header, no_header
from hawksbill.formats.tables.limits import MAX_TITLE_ROWS, MAX_WORKBOOK_BYTES
from hawksbill.store.staging import Staging


class Sheet(FrameTable):
    def __init__(self, name: str, grid: pl.DataFrame, *, header: int) -> None:
        texts = _texts(grid.slice(header))
        filled = texts.select(pl.all().str.strip_chars().fill_null("") != "")
        used = [column.name for column in filled if column.any()]
        headers = [cell or "" for cell in texts[used].row(0)]
        names = distinct_names(headers)
        rows = filled.select(pl.any_horizontal(pl.all())).to_series().arg_true()[1:]
        has_units = len(rows) > 0 and margins.is_units(headers, _rows_of(texts[used][rows[:1]])[0])
        totals = margins.count_foot(_rows_of(texts[used][rows[1:].tail(margins.FOOT_ROWS)]))
        self.left_out = [margins.UNITS] * has_units + [margins.TOTALS] * bool(totals)
        rows = rows[int(has_units) : len(rows) - totals] + header
        columns = [_simplest(grid[old].gather(rows)).alias(new) for old, new in zip(used, names, strict=True)]
        super().__init__(name, pl.DataFrame(columns))
        self.spelling = dict(zip(names, headers, strict=True))
        self._rows = rows

    def row_number(self, index: int) -> int:
        return int(self._rows[index]) + 1


class Workbook(Source):
    """Sheets go by their number, in messages too, because a sheet's name can name a place."""

    def __init__(self, path: InputFile) -> None:
        self._sheets: list[Sheet] = []
        left_out = []
        headless = None
        for number, grid in enumerate(_grids(path), 1):
            name = f"{path.name}, sheet {number}"
            if grid is None:
                left_out.append(f"sheet {number}, which is hidden")
                continue
            top = _rows_of(_texts(grid.head(MAX_TITLE_ROWS + 100)))
            header = find_header(top)
            if header is not None:
                self._sheets.append(Sheet(name, grid, header=header))
                left_out += [f"{phrase} of sheet {number}" for phrase in self._sheets[-1].left_out]
                if any(cell.strip() for row in top[:header] for cell in row):
                    left_out.append(f"the rows above the header of sheet {number}")
            elif grid.height:
                left_out.append(f"sheet {number}, which has no header row")
                headless = headless or name
        if not self._sheets:
            raise (
                no_header(headless)
                if headless
                else InputError(f"{path.name} has no visible sheet with data.")
            )
        self.tables, self.left_out = self._sheets, left_out

    def check_output(self, path: Path) -> None:
        files.check_suffix(path, [".xlsx"], kind="a workbook")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        sheets = [(sheet.spelling, published[sheet]) for sheet in self._sheets if sheet in published]
        staging.create(path).write(write_workbook(sheets))


def _grids(path: InputFile) -> list[pl.DataFrame | None]:
    """The cells of each sheet, from its first row; None for a hidden sheet."""
    with files.reading(path.name):
        data = path.read_bytes()
    try:
        _check_size(path.name, data)
        reader = fastexcel.read_excel(data)
        return [_grid(path.name, reader, index) for index in range(len(reader.sheet_names))]
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        pass
    raise InputError(f"{path.name} cannot be read as a workbook. Save it again as .xlsx, with no password.")


def _check_size(name: str, data: bytes) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_WORKBOOK_BYTES // 10**9} GB. Save it as CSV.")


def _grid(name: str, reader: Any, index: int) -> pl.DataFrame | None:
    """fastexcel gives a column one type, and rounds numbers that it gives as text. So each type is loaded."""
    first = reader.load_sheet(index, header_row=None, skip_rows=0, dtypes="string")
    if first.visible != "visible":
        return None
    check_width(name, first.width)
    if not first.width:
        return pl.DataFrame()
    views = [first.to_polars()]
    del first
    for dtype in ("float", "boolean", "datetime"):
        views.append(reader.load_sheet(index, header_row=None, skip_rows=0, dtypes=dtype).to_polars())
    return pl.DataFrame(
        [_cells(*columns).alias(f"c{n}") for n, columns in enumerate(zip(*views, strict=True))]
    )


def _cells(text: pl.Series, number: pl.Series, flag: pl.Series, moment: pl.Series) -> pl.Series:
    """Mixed cells, from what each reads as. Only numbers and booleans can be read as flags."""
    is_flag = flag.is_not_null() & text.is_in(["true", "false"])
    is_number = flag.is_not_null() & ~is_flag
    is_moment = moment.is_not_null() & flag.is_null()
    shown = text.str.strip_suffix(" 00:00:00").str.strip_prefix(f"{TIME_ONLY_DAY} ")
    shown = shown.replace(str(TIME_ONLY_DAY), "00:00:00")
    fields = {
        TEXT: pl.when(is_number).then(as_text(number)).when(is_moment).then(shown).otherwise(text),
        "number": pl.when(is_number).then(number),
        "flag": pl.when(is_flag).then(flag),
        "moment": pl.when(is_moment).then(moment),
    }
    return pl.select(cell.alias(name) for name, cell in fields.items()).to_struct()


def _texts(grid: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([as_text(column) for column in grid])


def _rows_of(texts: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in texts.rows()]


def _simplest(cells: pl.Series) -> pl.Series:
    """The column in a native type, if all its cells have the same one."""
    text, *typed = cells.struct.unnest()
    if not any(column.count() for column in typed):
        return text
    column = next((column for column in typed if column.count() == text.count()), cells)
    if column.dtype != pl.Datetime:
        return column
    if (column.dt.date() == TIME_ONLY_DAY).all():
        return column.dt.time()
    return column.dt.date() if (column.dt.truncate("1d") == column).all() else column
