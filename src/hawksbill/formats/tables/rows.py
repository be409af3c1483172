"""Delimited text read row by row, to accept what is harmless and to name the row of what is not."""

import csv
import io
from collections.abc import Iterator

from hawksbill.core.units import counted
from hawksbill.errors import InputError
from hawksbill.formats.tables.dialect import Layout, with_whole_vectors
from hawksbill.formats.tables.header import repeats, span
from hawksbill.formats.tables.limits import MAX_CELL_CHARS
from hawksbill.formats.tables.text import row_error

_TOO_LARGE = f'a cell is over {MAX_CELL_CHARS:,} characters. Shorten it, or close its quote (").'
_STRAY = 'a quote (") does not enclose a whole cell. Remove it, or double it and quote the cell.'
_UNCLOSED = 'a quote (") is never closed. Close it or remove it.'
_SECTION = (
    " If it is a note, delete it. If it starts another table, as in BaseCamp's CSV, export GPX instead."
)
_UNNAMED = " If every row has one more, such as R's row names, give that column a header."


class RowReader:
    """Gives the line number and cells of each row that is not empty.

    Unless the text is the `last` of its file, it stops before a row whose quote is still open.
    """

    def __init__(self, name: str, layout: Layout, content: str, *, line: int, last: bool) -> None:
        self._name = name
        self._dialect, self._headers = layout.dialect, layout.headers
        self._widths = range(layout.fewest_cells or span(layout.headers), len(layout.headers) + 1)
        self._spare_cells = layout.spare_cells
        self._stream = io.StringIO(content, newline="")
        self._size, self._last = len(content), last
        self.line = line
        self.chars_read = 0

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        reader = self._dialect.reader(self._stream, strict=True)
        while True:
            before = reader.line_num
            try:
                cells, lines = next(reader), reader.line_num - before
            except StopIteration:
                return
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                if unclosed and not self._last:
                    return
                if not (mended := self._with_backslashes() or self._with_plain_quotes()):
                    # Another library may have raised the process's limit on a cell.
                    large = "limit" in str(error) or (
                        unclosed and self._size - self.chars_read > MAX_CELL_CHARS
                    )
                    problem = _TOO_LARGE if large else _UNCLOSED if unclosed else _STRAY
                    raise self._error(problem) from None
                cells, lines = mended
            line, row = self.line, self._fitted(cells) if self._is_record(cells) else None
            self.line, self.chars_read = line + lines, self._stream.tell()
            if row:
                yield line, row

    def _is_record(self, cells: list[str]) -> bool:
        last = span(cells)
        return bool(last) and not (cells[last - 1] in self._headers and repeats(self._headers, cells))

    def _with_backslashes(self) -> tuple[list[str], int] | None:
        """The row, if its inner quotes are escaped with a backslash, as R's `write.table` does."""
        self._stream.seek(self.chars_read)
        reader = self._dialect.reader((line.replace('\\"', '""') for line in self._stream), strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            return None

    def _with_plain_quotes(self) -> tuple[list[str], int] | None:
        """The row, if it is one line whose quotes pair up within cells, as in `"Big" tree`."""
        self._stream.seek(self.chars_read)
        cells = self._stream.readline().rstrip("\r\n").split(self._dialect.separator)
        if len(cells) not in self._widths or any(cell.count('"') % 2 for cell in cells):
            return None
        return [cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell for cell in cells], 1

    def _fitted(self, cells: list[str]) -> list[str]:
        width = self._widths[-1]
        if max(map(len, cells)) > MAX_CELL_CHARS:
            raise self._error(_TOO_LARGE)
        if len(cells) > width:
            cells = with_whole_vectors(cells)
        if len(cells) < self._widths[0] or span(cells) > width or len(cells) > width + self._spare_cells:
            raise self._error(
                f"the row has {counted(len(cells), 'cell')}, and the header has {width}. "
                "Give it one cell for each column, and quote any cell that holds the separator."
                + (_SECTION if len(cells) == 1 else _UNNAMED if len(cells) == width + 1 else "")
            )
        return cells + [""] * (width - len(cells))

    def _error(self, problem: str) -> InputError:
        return row_error(self._name, self.line, problem)
