"""CSV and its relatives, streamed with every cell as text."""

import codecs
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.threads import in_threads
from hawksbill.formats.source import Published, Source, Table
from hawksbill.formats.tables import files, limits, margins, text
from hawksbill.formats.tables.delimited_writer import DelimitedWriter
from hawksbill.formats.tables.dialect import Layout, sniff
from hawksbill.formats.tables.header import check_width, distinct_names
from hawksbill.formats.tables.limits import MAX_ROW_BYTES
from hawksbill.formats.tables.rows import RowReader
from hawksbill.formats.tables.scan import Counts, Rows, regular_rows
from hawksbill.store.staging import Staging

_CELLS_AT_ONCE = 500_000  # held as Python strings, in a block that is not regular
_SAMPLE_BYTES = 1 << 18


class _Part(NamedTuple):
    """The rows that were read from the start of a block."""

    frame: pl.DataFrame
    lines: Counts  # that come before each row
    line_count: int
    size_bytes: int


class DelimitedTable(Table):
    """Delimited text from any stream. Without a layout, it is found from the text."""

    def __init__(
        self, name: str, opener: files.Opener, *, layout: Layout | None = None, size_bytes: int | None = None
    ) -> None:
        self.name = name
        self._size_bytes = size_bytes
        self._foot_bytes = None if layout is None else 0  # known once the last rows have been read
        self._opener = opener
        self.layout = layout or sniff(name, opener)
        check_width(name, len(self.layout.headers))
        self._dialect = self.layout.dialect
        self.columns = distinct_names(self.layout.headers)
        self._named = {
            c: header for c, header in zip(self.columns, self.layout.headers, strict=True) if header
        }
        self.decimal_comma = self._dialect.decimal_comma
        self._plain_blocks: dict[tuple[int | None, int], tuple[int, int]] = {}
        self._numbered: tuple[int, Counts] = (0, np.empty(0, np.int64))  # the latest batch's start and lines

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted = list(self.columns if columns is None else columns)
        count = 0
        for parts in _gathered(self._parts(wanted or self.columns[:1])):
            lines = np.concatenate([part.lines for part in parts])
            self._numbered, count = (count, lines), count + len(lines)
            yield pl.concat([part.frame[wanted] for part in parts])
        if not count:
            yield pl.DataFrame(schema=dict.fromkeys(wanted, pl.String))

    @property
    def left_out(self) -> list[str]:
        """Complete once the rows have been read."""
        found = {
            "the rows above the header": self.layout.title_rows,
            margins.UNITS: self.layout.has_units,
            margins.TOTALS: self._foot_bytes,
        }
        return [phrase for phrase, present in found.items() if present]

    def expected_rows(self) -> int | None:
        """From the length of the first lines, and never fewer than have been read."""
        if not self._size_bytes:
            return None
        return max(self._lines - self.layout.skip_lines, self._numbered[0] + len(self._numbered[1]))

    @cached_property
    def _lines(self) -> int:
        with files.reading(self.name), self._opener() as stream:
            sample = stream.read(_SAMPLE_BYTES)
        lines = max(sample.count(b"\n"), sample.count(b"\r"))
        return lines if len(sample) < _SAMPLE_BYTES else lines * (self._size_bytes or 0) // len(sample)

    def row_number(self, index: int) -> int:
        start, lines = self._numbered
        if start <= index < start + len(lines):
            return int(lines[index - start])
        start = 0
        for part in self._parts(self.columns[:1]):
            if index < start + len(part.lines):
                self._numbered = (start, part.lines)
                return int(part.lines[index - start])
            start += len(part.lines)
        return self.layout.skip_lines + index + 1

    def _parts(self, columns: list[str], *, foot_bytes: int | None = None) -> Iterator[_Part]:
        def read_alone(numbered: tuple[int, bytes]) -> tuple[bytes, _Part | None]:
            return numbered[1], self._read_regular(numbered[1], columns, number=numbered[0])

        # Nearly every block starts with a row, so each is read ahead as if it did.
        blocks = in_threads(read_alone, enumerate(self._without_foot(foot_bytes)))
        line, rest = self.layout.skip_lines + 1, b""
        for block, ahead in chain(blocks, [(None, None)]):
            fresh, rest = not rest, rest + (block or b"")
            while rest:
                part = ahead if fresh else self._read_regular(rest, columns)
                part = part or self._read_irregular(rest, line, columns, last=block is None)
                if not part.size_bytes:
                    break
                yield part._replace(lines=part.lines + line)
                line, rest, fresh = line + part.line_count, rest[part.size_bytes :], False
            if len(rest) > MAX_ROW_BYTES:
                raise text.row_too_long(self.name, line)

    def _body(self) -> Iterator[bytes]:
        skip = self.layout.skip_lines
        for block in text.blocks(self.name, self._opener, self._dialect.encoding):
            if skip:
                stream, start = io.TextIOWrapper(io.BytesIO(block), "latin-1", newline=""), 0
                while skip and start < len(block):
                    start, skip = start + len(stream.readline()), skip - 1
                block = block[start:]
            yield block

    def _without_foot(self, size_bytes: int | None) -> Iterator[bytes]:
        held = b""
        for block in self._body():
            if held and len(block) > limits.BLOCK_BYTES // 256:  # a smaller one may be part of the foot
                yield held
                held = b""
            held += block
        if size_bytes is None:
            if self._foot_bytes is None:
                self._foot_bytes = self._measure_foot(held[-_SAMPLE_BYTES:])
            size_bytes = self._foot_bytes
        yield held[: len(held) - size_bytes]

    def _measure_foot(self, end: bytes) -> int:
        lines = end.splitlines(keepends=True)[-margins.FOOT_ROWS :]
        texts = (line.decode("utf-8", "replace") for line in lines)
        rows = [next(self._dialect.reader(iter([line]), strict=False)) for line in texts]

        def size(count: int) -> int:
            return sum(map(len, lines[len(lines) - count :]))

        def above(at: int, count: int) -> Iterator[pl.Series]:
            column = self.columns[at]
            return (part.frame[column] for part in self._parts([column], foot_bytes=size(count)))

        return size(margins.count_foot(self.name, self.layout.headers, rows, above))

    def _regular_rows(self, data: bytes, number: int | None) -> Rows | None:
        """A plain block, known by its number, is checked on the first pass only."""
        if known := self._plain_blocks.get((number, len(data))):
            return Rows.plain(*known)
        rows = regular_rows(data, self._dialect, width=len(self.columns))
        if rows and number is not None and rows.filled.all() and rows.lines_after[-1] == len(rows.filled):
            self._plain_blocks[number, len(data)] = (rows.size_bytes, len(rows.filled))
        return rows

    def _read_regular(self, data: bytes, columns: list[str], *, number: int | None = None) -> _Part | None:
        dialect, width = self._dialect, len(self.columns)
        rows = self._regular_rows(data, number) if data and not dialect.spaced_quotes else None
        if rows is None:
            return None
        body, probe = data[: rows.size_bytes], self._probe(columns)
        # Polars takes the width from the first row, and would unpack text that starts like a compressed file.
        guarded = not rows.filled[0] or body.startswith((b"x", b"(", b"\x1f", codecs.BOM_UTF8))
        if guarded:
            body = dialect.separator.join("-" * width).encode() + b"\n" + body
        try:
            frame = pl.read_csv(
                body,
                has_header=False,
                schema=dict.fromkeys(self.columns, pl.String),
                columns=sorted(self.columns.index(column) for column in {*columns, probe}),
                separator=dialect.separator,
                quote_char=dialect.quote,
                truncate_ragged_lines=True,  # only empty rows can be ragged here
            ).slice(int(guarded))
        except pl.exceptions.PolarsError:
            return None
        if frame.height != len(rows.filled) or (frame[probe] == self._named.get(probe, "")).any():
            return None
        lines = np.concatenate([[0], rows.lines_after])
        if rows.filled.all():
            return _Part(frame, lines[:-1], int(lines[-1]), rows.size_bytes)
        return _Part(frame.filter(rows.filled), lines[:-1][rows.filled], int(lines[-1]), rows.size_bytes)

    def _probe(self, columns: list[str]) -> str:
        """A column in which a repeated header shows. The first may hold a byte order mark."""
        named = [column for column in self.columns[1:] if column in self._named] or self.columns
        return next((column for column in named if column in columns), named[0])

    def _read_irregular(self, data: bytes, line: int, columns: list[str], *, last: bool) -> _Part:
        content = text.decoded(self.name, data, first_line=line)
        reader = RowReader(self.name, self.layout, content, line=line, last=last)
        rows = list(islice(reader, _CELLS_AT_ONCE // len(self.columns)))
        positions = {column: self.columns.index(column) for column in columns}
        cells = {column: [row[at] or None for _, row in rows] for column, at in positions.items()}
        frame = pl.DataFrame(cells, schema=dict.fromkeys(columns, pl.String))
        lines = np.array([number - line for number, _ in rows], np.int64)
        return _Part(frame, lines, reader.line - line, len(content[: reader.chars_read].encode()))

    def write_to(self, stream: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
        """Write the batches in this table's dialect, under its own spelling of their headers."""
        DelimitedWriter(self.layout, self.columns).write(stream, batches)


def _gathered(parts: Iterable[_Part]) -> Iterator[list[_Part]]:
    """Small blocks are quick to read, as they reuse memory. Large batches are quick to work on."""
    gathered: list[_Part] = []
    for part in parts:
        gathered += [part] if part.frame.height else []
        if sum(each.size_bytes for each in gathered) > 3 * limits.BLOCK_BYTES:
            yield gathered
            gathered = []
    if gathered:
        yield gathered


class DelimitedFile(Source):
    def __init__(self, path: Path) -> None:
        self._table = DelimitedTable(
            path.name, partial(files.open_bytes, path), size_bytes=files.unpacked_size(path)
        )
        self.tables = [self._table]
        self._writer = DelimitedWriter(self._table.layout, self._table.columns)

    @property
    def left_out(self) -> Sequence[str]:  # type: ignore[override]
        return self._table.left_out

    def check_output(self, path: Path) -> None:
        files.check_suffix(path, files.DELIMITED, kind="delimited text")

    def compact(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self._writer.as_lines(rows)

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        with files.packing(staging.create(path), path) as stream:
            self._writer.write(stream, published[self._table])
