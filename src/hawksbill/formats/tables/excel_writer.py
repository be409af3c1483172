"""A fresh workbook, which holds cell values and nothing else."""

import io
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import Any

import polars as pl
lazy import xlsxwriter

from hawksbill.formats.cells import as_text

TIME_ONLY_DAY = date(1899, 12, 31)
"""The day on which a cell with only a time falls."""

_DAY_MS = 86_400_000
_UNIX_EPOCH_DAY = 25_569
_MARCH_1900_DAY = 61  # Excel counts a 29 February 1900, so earlier days are one less
_FORMATS = {"date": "yyyy-mm-dd", "moment": "yyyy-mm-dd hh:mm:ss", "time": "hh:mm:ss", "span": "[h]:mm:ss"}


class _Exact(float):
    """XlsxWriter prints 16 digits, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self).removesuffix(".0")


def write_workbook(sheets: Iterable[tuple[Mapping[str, str], Iterable[pl.DataFrame]]]) -> bytes:
    """Each sheet is the spelling of its headers, and its batches. No temporary file is used."""
    buffer = io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True, "use_zip64": True})
    book.set_properties({"created": datetime(2000, 1, 1)})
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
    for spelling, batches in sheets:
        sheet = book.add_worksheet()
        for at, column in enumerate(pl.concat(batches)):
            header = spelling.get(column.name, column.name)
            sheet.set_column(at, at, min(max(len(header) + 2, 19), 40))
            _write_cell(sheet, 0, at, header, formats)
            for row, value in enumerate(_values(column), 1):
                _write_cell(sheet, row, at, value, formats)
    book.close()
    return buffer.getvalue()


def _values(column: pl.Series) -> Iterator[Any]:
    """Each cell as text, a number, a boolean, or (days,) for a date or a time."""
    if isinstance(column.dtype, pl.Struct):
        for text, *typed in zip(*map(_values, column.struct.unnest()), strict=True):
            yield next((value for value in typed if value is not None), text)
    elif column.dtype == pl.Time:
        yield from ((ns / (_DAY_MS * 10**6),) if ns is not None else None for ns in column.to_physical())
    elif column.dtype in (pl.Date, pl.Datetime):
        for ms in column.dt.epoch("ms"):
            days = None if ms is None else ms / _DAY_MS + _UNIX_EPOCH_DAY
            yield None if days is None else (days - (days < _MARCH_1900_DAY),)
    elif column.dtype.is_numeric():
        yield from column.cast(pl.Float64).fill_nan(None)
    else:
        yield from column if column.dtype == pl.Boolean else as_text(column)


def _write_cell(sheet: Any, row: int, at: int, value: Any, formats: Mapping[str, Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, at, value)
    elif isinstance(value, float):
        sheet.write_number(row, at, _Exact(value))
    elif isinstance(value, tuple):
        days = value[0]
        kind = "date" if days.is_integer() else "moment"
        kind = "time" if days < 1 else "span" if days < _MARCH_1900_DAY else kind
        sheet.write_number(row, at, _Exact(days), formats[kind])
    elif value and value.startswith("<r>") and value.endswith("</r>"):
        sheet.write_rich_string(row, at, value[0], value[1], value[2:])  # whole, it would be taken for markup
    elif value:
        sheet.write_string(row, at, value)
