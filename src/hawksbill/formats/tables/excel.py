"""Workbooks: each visible sheet with data is a table."""

import io
import zipfile
from pathlib import Path
from typing import Any

import fastexcel
import polars as pl

from hawksbill.errors import InputError, PositionNotFound
from hawksbill.formats.cells import TEXT, as_text
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.held import InputFile
from hawksbill.formats.locate import Layout, find_position
from hawksbill.formats.packages.relations import matches, relate
from hawksbill.formats.source import Published, Source, Table
from hawksbill.formats.tables import files, margins
from hawksbill.formats.tables.excel_writer import TIME_ONLY_DAY, write_workbook
from hawksbill.formats.tables.header import (
    check_width,
    distinct_names,
    find_header,
    no_header,
    repeats,
    span,
    whole_header,
)
from hawksbill.formats.tables.limits import MAX_TITLE_ROWS, MAX_WORKBOOK_BYTES
from hawksbill.formats.tables.merges import Merge, filled_down, read_merges
from hawksbill.store.staging import Staging


class Sheet(FrameTable):
    def __init__(self, name: str, grid: pl.DataFrame, *, headers: list[str], header: int) -> None:
        """`header` is the index of the header's last row."""
        texts = _texts(grid.slice(header))
        filled = texts.select(pl.all().str.strip_chars().fill_null("") != "")
        named = dict(zip(grid.columns, headers, strict=True))
        used = [column.name for column in filled if column.any() or named[column.name].strip()]
        headers = [named[column] for column in used]
        names = distinct_names(headers)
        rows = filled.select(pl.any_horizontal(pl.all())).to_series().arg_true()[1:]
        units = margins.count_units(headers, _rows_of(texts[used][rows[: margins.UNIT_ROWS]]))
        end = rows[-1] + 1 if len(rows) else 0
        body = texts[used][1 + units : end]
        foot = _rows_of(body.tail(margins.FOOT_ROWS))
        totals = margins.count_foot(name, headers, foot, lambda at, count: [body[:-count, at]])
        self.left_out = [margins.UNITS] * bool(units) + [margins.TOTALS] * bool(totals)
        last = used[span(headers) - 1]
        alike = (texts[last] == named[last]).arg_true()
        again = [at for at in alike if repeats(headers, _rows_of(texts[used][at])[0])]
        rows = rows.filter((rows < end - totals) & ~rows.is_in(again))[units:] + header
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
        grids, merges = _grids(path)
        for number, grid in enumerate(grids, 1):
            name = f"{path.name}, sheet {number}"
            if grid is None:
                left_out.append(f"sheet {number}, which is hidden")
                continue
            top = _rows_of(_texts(grid.head(MAX_TITLE_ROWS + 100)))
            header = find_header(top)
            if header is not None:
                headers, header_rows = whole_header(name, top, header)
                filled = filled_down(grid, merges.get(number - 1, []), below=header_rows[-1])
                self._sheets.append(Sheet(name, filled, headers=headers, header=header_rows[-1]))
                left_out += [f"{phrase} of sheet {number}" for phrase in self._sheets[-1].left_out]
                if any(cell.strip() for row in top[: header_rows.start] for cell in row):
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
        if len(self._sheets) > 1:
            _join(self._sheets)

    def check_output(self, path: Path) -> None:
        files.check_suffix(path, [".xlsx"], kind="a workbook")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        sheets = [(sheet.spelling, published[sheet]) for sheet in self._sheets if sheet in published]
        staging.create(path).write(write_workbook(sheets))


def _join(sheets: list[Sheet]) -> None:
    """Mark for publication the sheets that shared ids link, in any number of steps, to one with coordinates."""
    located = [sheet for sheet in sheets if _has_position(sheet)]
    relate(sorted(sheets, key=lambda sheet: sheet not in located))
    links = [{sheet, join.parent} for sheet in sheets for join in sheet.joins if matches(sheet, join)]
    reached: set[Table] = set(located) or set().union(*links)  # with none, --lat and --lon will name them
    while more := set().union(*(link - reached for link in links if link & reached)):
        reached |= more
    for sheet in sheets:
        sheet.joins = [join for join in sheet.joins if {sheet, join.parent} in links and sheet in reached]
        sheet.needs_position = sheet not in reached or not any(sheet in link for link in links)


def _has_position(sheet: Sheet) -> bool:
    try:
        find_position(sheet, sheet.frame, Layout())
    except InputError as error:
        return not isinstance(error, PositionNotFound)  # any other is met again, with the user's options
    return True


def _grids(path: InputFile) -> tuple[list[pl.DataFrame | None], dict[int, list[Merge]]]:
    """The cells of each sheet, from its first row, or None for a hidden sheet; and those that are merged."""
    with files.reading(path.name):
        data = path.read_bytes()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive and sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path.name} unpacks to over {MAX_WORKBOOK_BYTES // 10**9} GB. Save it as CSV.")
        reader = fastexcel.read_excel(data)
        grids = [_grid(path.name, reader, index) for index in range(len(reader.sheet_names))]
        with files.reading(path.name):
            return grids, read_merges(path.name, archive) if archive else {}
    except fastexcel.FastExcelError, zipfile.BadZipFile:
        pass
    raise InputError(f"{path.name} cannot be read as a workbook. Save it again as .xlsx, with no password.")


def _grid(name: str, reader: Any, index: int) -> pl.DataFrame | None:
    """fastexcel gives a column one type, and rounds numbers that it gives as text. So each type is loaded."""
    first = reader.load_sheet(index, header_row=None, skip_rows=0, dtypes="string")
    if first.visible != "visible":
        return None
    check_width(name, first.width)
    if not first.width:
        return pl.DataFrame()
    views, start = [first.to_polars()], first.selected_columns[0].absolute_index
    del first
    for dtype in ("float", "boolean", "datetime"):
        views.append(reader.load_sheet(index, header_row=None, skip_rows=0, dtypes=dtype).to_polars())
    return pl.DataFrame(
        [_cells(*columns).alias(str(n)) for n, columns in enumerate(zip(*views, strict=True), start)]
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
