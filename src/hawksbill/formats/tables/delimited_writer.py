"""Writing delimited text in the dialect that it was read in."""

import io
import secrets
from collections.abc import Iterable, Sequence
from functools import partial
from typing import IO

import numpy as np
import polars as pl

from hawksbill.formats.cells import as_text
from hawksbill.formats.tables.dialect import Layout
from hawksbill.formats.tables.header import span

_LINES = "\0lines"


class DelimitedWriter:
    def __init__(self, layout: Layout, columns: Sequence[str]) -> None:
        self._dialect, self._has_header = layout.dialect, bool(layout.skip_lines)
        self._spelling = dict(zip(columns, layout.headers, strict=True))
        self._unnamed = columns[span(layout.headers) :]  # a separator that ends each line stays there
        self._names: list[str] = []  # of the cells in each line

    def as_lines(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One column of finished rows, which `write` takes too."""
        self._names = rows.columns
        lines = pl.read_lines(self._text(rows, "\n"), name=_LINES)
        if len(lines) > len(rows) + 1:  # a cell holds a line end, so the rows need an end that none holds
            end = secrets.token_hex(8).join("<>")
            lines = pl.Series(_LINES, [self._text(rows, end).decode()]).str.split(end).explode().to_frame()
        return lines.slice(1, len(rows))

    def _text(self, rows: pl.DataFrame, end: str) -> bytes:
        """After an empty line: Polars would unpack text that starts like a compressed file."""
        text = io.BytesIO()
        text.write(end.encode())
        self._write_cells(text, rows, end)
        return text.getvalue()

    def write(self, stream: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
        """Under the input's own spelling of the headers."""
        dialect = self._dialect
        stream.write(dialect.encoding.mark)
        if dialect.hint:
            stream.write(f"sep={dialect.separator}{dialect.line_end}".encode(dialect.encoding.codec))
        for number, rows in enumerate(batches):
            if number == 0 and self._has_header:
                names = self._names if rows.columns == [_LINES] else rows.columns
                header = [
                    pl.Series(name, [self._spelling.get(name, name) or None], pl.String) for name in names
                ]
                self._write_rows(stream, pl.DataFrame(header))
            self._write_rows(stream, rows)

    def _write_rows(self, stream: IO[bytes], rows: pl.DataFrame) -> None:
        codec, end = self._dialect.encoding.codec, self._dialect.line_end
        write = partial(_write_lines if rows.columns == [_LINES] else self._write_cells, rows=rows, end=end)
        if codec != "utf-8":
            write(text := io.BytesIO())
            stream.write(text.getvalue().decode().encode(codec, "replace"))
            return
        try:
            write(stream)
        except OSError as error:  # Polars gives the system's words, but not where Python does
            raise OSError(error.errno, str(error)) from None

    def _write_cells(self, stream: IO[bytes], rows: pl.DataFrame, end: str) -> None:
        dialect = self._dialect
        names = sorted(rows.columns, key=self._unnamed.__contains__)
        pl.DataFrame([self._writable(rows[name]) for name in names]).write_csv(
            stream,
            include_header=False,
            separator=dialect.separator,
            line_terminator=end,
            quote_char=dialect.quote or '"',
            quote_style="necessary" if dialect.quote else "never",
            float_scientific=None if all(map(_prints_plainly, rows)) else False,
            decimal_comma=dialect.decimal_comma,
        )

    def _writable(self, column: pl.Series) -> pl.Series:
        if column.dtype.is_numeric():
            return column.fill_nan(None) if column.dtype.is_float() and column.is_nan().any() else column
        if self._dialect.quote:
            return as_text(column)
        return as_text(column).str.replace_many([self._dialect.separator, "\r", "\n"], [" "] * 3)


def _write_lines(stream: IO[bytes], rows: pl.DataFrame, end: str) -> None:
    rows.write_csv(stream, include_header=False, line_terminator=end, quote_style="never")


def _prints_plainly(column: pl.Series) -> bool:
    """Whether Polars' default format, which is twice as fast, gives neither an exponent nor a trailing `.0`."""
    if not column.dtype.is_float():
        return True
    numbers = column.to_numpy()
    return not ((np.abs(numbers) < 1e-5) | (numbers == np.rint(numbers))).any()
