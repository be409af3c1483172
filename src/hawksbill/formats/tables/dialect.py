"""How a file of delimited text is written, and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import median_low
from typing import Any

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.locate.names import axis_columns
from hawksbill.formats.tables import margins, text
from hawksbill.formats.tables.files import Opener
from hawksbill.formats.tables.header import (
    check_width,
    find_header,
    names_axes,
    no_header,
    span,
    whole_header,
)
from hawksbill.formats.tables.limits import MAX_CELL_CHARS, MAX_COLUMNS, MAX_TITLE_ROWS

_SEPARATORS = "\t;|,"  # where two fit equally, the first wins: commas are common inside cells
_SAMPLE_BYTES = 1 << 18
_CONTROLS = bytes([*range(9), *range(14, 32)])
_HINT = re.compile(r'"?sep=([ -~\t])"?[,;\t]*\s*', re.IGNORECASE)
_DECIMAL = re.compile(r"\s*[-+−]?\d+([.,])(\d+)\s*")
_TAB_CELL = r'(?:"(?:[^"\t]|"")*"|[^"\t]*)'


@dataclass(frozen=True, kw_only=True)
class Dialect:
    separator: str = ","
    quote: str | None = '"'
    line_end: str = "\n"
    encoding: text.Encoding = field(default_factory=text.Encoding)
    decimal_comma: bool = False
    hint: bool = False
    """Whether the file starts with Excel's `sep=` line."""
    spaced_quotes: bool = False
    """Whether a space stands between a separator and an opening quote."""

    def reader(self, lines: Iterator[str], *, strict: bool) -> Any:
        # The limit belongs to the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.spaced_quotes,
            strict=strict,
        )


@dataclass(frozen=True, kw_only=True)
class Layout:
    dialect: Dialect
    headers: list[str]
    """As the file spells them, or as a package's metadata names them."""
    skip_lines: int = 1
    """The lines above the first row of data. With none, no header is written either."""
    title_rows: int = 0
    has_units: bool = False
    fewest_cells: int | None = None
    """How short a row may be, in a file that leaves out the empty cells at the ends of its rows."""
    spare_cells: int = 0
    """How many empty cells a row may have past the header. More mean a stray separator."""


def sniff(name: str, opener: Opener) -> Layout:
    encoding = text.detect_encoding(name, opener)
    lines = _first_lines(name, opener, encoding)
    hint = _HINT.fullmatch(lines[0])
    if hint:
        lines[0] = "\n"
    dialects = [Dialect(separator=s, encoding=encoding) for s in (hint[1] if hint else _SEPARATORS)]
    samples = [_Sample(dialect, lines) for dialect in dialects]
    sample = max([s for s in samples if s.is_split] or samples[-1:], key=_Sample.fit)
    if sample.header is None:
        raise no_header(name)
    check_width(name, len(sample.rows[sample.header]))
    headers, header_rows = whole_header(name, sample.rows, sample.header)
    skip_lines = sample.last_lines[sample.header]
    header_line = lines[skip_lines - 1]
    separator = sample.dialect.separator
    dialect = replace(
        sample.dialect,
        line_end=next((end for end in ("\r\n", "\r") if header_line.endswith(end)), "\n"),
        decimal_comma=sample.has_decimal_commas(),
        hint=bool(hint),
    )
    if separator == "\t":
        if not any(f'"{header}"' in header_line for header in headers):
            dialect = replace(
                dialect, quote='"' if _tabs_are_quoted(name, opener, encoding, headers) else None
            )
    elif all(h.startswith(" ") for h in headers[1:]) and any(f'{separator} "' in line for line in lines):
        dialect = replace(dialect, spaced_quotes=True)
        headers, _ = whole_header(name, _Sample(dialect, lines).rows, sample.header)
    titles = sum(1 for row in sample.rows[: header_rows.start] if span(row))
    below = sample.rows[header_rows.stop :]
    units = margins.count_units(headers, below)
    if _has_row_names(headers, [row for row in below if span(row)], "".join(lines[skip_lines:][:1])):
        headers = ["", *headers]
    return Layout(
        dialect=dialect,
        headers=headers,
        skip_lines=sample.last_lines[header_rows[-1] + units],
        title_rows=titles,
        has_units=bool(units),
        fewest_cells=_fewest_cells(headers, [row for row in below if span(row)]),
        spare_cells=_spare_cells(headers, [row for row in below if span(row)]),
    )


def with_whole_vectors(cells: list[str]) -> list[str]:
    """R writes an sf point as `c(102.1, 2.3)`, with no quotes around its comma."""
    whole: list[str] = []
    for cell in cells:
        if whole and whole[-1].startswith("c(") and ")" not in whole[-1] and cell.startswith(" "):
            whole[-1] += f",{cell}"
        else:
            whole.append(cell)
    return whole


def _has_row_names(headers: list[str], rows: list[list[str]], first_line: str) -> bool:
    """Whether each row starts with a number that has no header, as from R's `write.table`.

    The extra cell could be anywhere, so R's quotes or the place of the coordinates must show that it is first.
    """
    if not all(len(row) == len(headers) + 1 and row[0].isdecimal() for row in rows):
        return False
    if any(cell.startswith(" ") for row in rows for cell in row) or not any(row[-1] for row in rows):
        return False
    axes = axis_columns(headers)
    as_named, shifted = (
        any(all(_DECIMAL.fullmatch(row[at + shift]) for at in axes) for row in rows) for shift in (0, 1)
    )
    return shifted and (not as_named or bool(re.match(r'"\d+".*[,;|\t]-?\d', first_line)))


def _spare_cells(headers: list[str], rows: list[list[str]]) -> int:
    """If the last column is never blank, a stray separator would push something past it, and be seen."""
    if all(span(row) >= len(headers) for row in rows):
        return MAX_COLUMNS
    return max(median_low(map(len, rows)) - len(headers), 0)


def _fewest_cells(headers: list[str], rows: list[list[str]]) -> int | None:
    """As in eBird's personal download: most rows are short, by varying amounts, and none ends in a blank."""
    short = [len(row) for row in rows if len(row) < span(headers)]
    trimmed = 2 * len(short) > len(rows) and len(set(map(len, rows))) > 1 and all(row[-1] for row in rows)
    return axes[-1] + 1 if trimmed and (axes := axis_columns(headers)) else None


def _first_lines(name: str, opener: Opener, encoding: text.Encoding) -> list[str]:
    data = b""
    for block in text.blocks(name, opener, encoding, size=_SAMPLE_BYTES):
        data += block
        if len(data) > _SAMPLE_BYTES // 2:
            break
    if b"\0" in data and len(data.translate(None, _CONTROLS)) < 0.95 * len(data):
        raise text.not_text(name)
    if not data.strip():
        raise InputError(f"{name} is empty.")
    return list(islice(io.StringIO(text.decoded(name, data, first_line=1), newline=""), MAX_TITLE_ROWS + 100))


class _Sample:
    """The first rows, as one separator would cut them."""

    def __init__(self, dialect: Dialect, lines: list[str]) -> None:
        self.dialect = dialect
        self.rows: list[list[str]] = []
        self.last_lines: list[int] = []
        reader, vectors = dialect.reader(iter(lines), strict=False), "c(" in "".join(lines)
        try:
            for row in reader:
                self.rows.append(with_whole_vectors(row) if vectors else row)
                self.last_lines.append(reader.line_num)
        except csv.Error:
            pass  # an oversized cell, which is reported with its row when the rows are read
        self.is_split = any(len(row) > 1 for row in self.rows)
        self.header = find_header(self.rows) if self.is_split or dialect.separator == "," else None

    def fit(self) -> tuple[bool, bool, int]:
        """Whether the header names two axes, whether there is one, and how many rows are as wide."""
        if self.header is None or len(self.rows[self.header]) < 2:
            widths = Counter(len(row) for row in self.rows if len(row) > 1)
            return False, False, max(widths.values(), default=0)
        header = self.rows[self.header]
        return names_axes(header), True, sum(span(header) <= len(row) <= len(header) for row in self.rows)

    def has_decimal_commas(self) -> bool:
        cells = [cell for row in self.rows[(self.header or 0) + 1 :] for cell in row]
        if not any("," in cell for cell in cells):
            return False
        numbers = [m for cell in cells if (m := _DECIMAL.fullmatch(cell))]
        # Before exactly three digits, either mark may be grouping thousands.
        marks = Counter(m[1] for m in numbers if len(m[2]) != 3) or Counter(m[1] for m in numbers)
        return marks[","] > marks["."] if marks else False


def _tabs_are_quoted(name: str, opener: Opener, encoding: text.Encoding, headers: list[str]) -> bool:
    """Whether quotes enclose cells, or are plain characters, as in GBIF's and eBird's files.

    The evidence is the lines whose quotes do not simply enclose cells. Where a quoted cell holds a tab or a
    line break, at least half of those have the wrong number of tabs. Stray quotes leave rows whole.
    """
    any_quote, whole, broken = False, 0, 0
    for block in text.blocks(name, opener, encoding, size=1 << 22):
        if b'"' not in block:
            continue
        any_quote = True
        lines = pl.Series([line.decode("utf-8", "replace") for line in block.splitlines() if b'"' in line])
        odd = lines.filter(~lines.str.contains(f"^{_TAB_CELL}(?:\t{_TAB_CELL})*$"))
        fitting = int((odd.str.count_matches("\t") + 1).is_between(span(headers), len(headers)).sum())
        whole, broken = whole + fitting, broken + len(odd) - fitting
        if whole + broken > 100:
            break
    return any_quote and whole <= broken
