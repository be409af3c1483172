"""JSON Lines: one object to a line, streamed."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import NoneType
from typing import IO, Any

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import TEXT
from hawksbill.formats.held import InputFile
from hawksbill.formats.source import Published, Source, Table
from hawksbill.formats.tables import files, text
from hawksbill.formats.tables.header import check_width, distinct_names
from hawksbill.formats.tables.limits import MAX_CELL_CHARS, MAX_NESTING
from hawksbill.store.staging import Staging

type Record = dict[str, Any]

WRITTEN_POINT = r'^(?:\{"type":"Point","coordinates":\[[-0-9.]+,[-0-9.]+\]\}|\[[-0-9.]+, ?[-0-9.]+\])$'
"""A published position that is JSON itself. It stays so where the input had an array or an object."""

_JSON = "json"  # the field of a mixed cell that holds it as JSON
_NATIVE: dict[type, type[pl.DataType]] = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}
_CELLS_AT_ONCE = 2_000_000
_TOO_DEEP = f"values are nested more than {MAX_NESTING} deep. Flatten them."

_decode = json.JSONDecoder(parse_constant=lambda _: None).decode  # NaN is a blank
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class JsonLinesTable(Table):
    """It is read once on opening, since a key or a type can first appear on the last line."""

    def __init__(self, name: str, opener: files.Opener) -> None:
        self.name = name
        self._opener = opener
        self._encoding = text.detect_encoding(name, opener)
        self._rows = 0
        self._gaps = [(0, 1)]  # an index and its line, wherever empty lines break the count
        self._kinds: dict[str, set[type]] = defaultdict(set)
        counts: Counter[str] = Counter()
        for line, record in self._records():
            self._survey(line, record)
            counts.update(record.keys())
        if not self._kinds:
            raise InputError(f"{name} is empty.")
        self.columns = distinct_names(self._kinds)
        self._keys = dict(zip(self.columns, self._kinds, strict=True))
        self._optional = {k for k, n in counts.items() if n < self._rows and NoneType not in self._kinds[k]}

    def _survey(self, line: int, record: Record) -> None:
        if line - self._rows != self._gaps[-1][1] - self._gaps[-1][0]:
            self._gaps.append((self._rows, line))
        self._rows += 1
        for key, value in record.items():
            kind = type(value)
            self._kinds[key].add(object if kind is int and value.bit_length() > 63 else kind)
        check_width(self.name, len(self._kinds))

    def _records(self) -> Iterator[tuple[int, Record]]:
        number = 0
        for block in text.blocks(self.name, self._opener, self._encoding):
            for line in block.splitlines():
                number += 1
                if line.strip():
                    record = parse_line(text.decoded(self.name, line, first_line=number))
                    if isinstance(record, str):
                        raise text.row_error(self.name, number, record)
                    yield number, record

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        keys = {column: self._keys[column] for column in (self.columns if columns is None else columns)}
        records: list[Record] = []
        rows = max(1, min(_CELLS_AT_ONCE // len(self.columns), 50_000))
        for count, (_, record) in enumerate(self._records(), 1):
            records.append(record)
            if len(records) == rows or count == self._rows:
                yield pl.DataFrame([self._series(records, key).alias(name) for name, key in keys.items()])
                records = []

    def _series(self, records: list[Record], key: str) -> pl.Series:
        values = [record.get(key) for record in records]
        kind, *others = self._kinds[key] - {NoneType} or {str}
        if not others and kind in _NATIVE:
            return pl.Series(values, dtype=_NATIVE[kind])
        encoded = [None if value is None else _encode(value) for value in values]
        texts = [
            v if isinstance(v, str) else e and e.removesuffix(".0")
            for v, e in zip(values, encoded, strict=True)
        ]
        return pl.DataFrame(
            {TEXT: texts, _JSON: encoded}, schema={TEXT: pl.String, _JSON: pl.String}
        ).to_struct()

    def row_number(self, index: int) -> int:
        start, line = self._gaps[bisect_right(self._gaps, index, key=lambda gap: gap[0]) - 1]
        return line + index - start

    def expected_rows(self) -> int:
        return self._rows

    def write_to(self, stream: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
        for batch in batches:
            members = pl.DataFrame([self._members(column).alias(f"c{n}") for n, column in enumerate(batch)])
            lines = members.select("{" + pl.concat_str(pl.all(), separator=",", ignore_nulls=True) + "}\n")
            stream.write("".join(lines.to_series()).encode())

    def _members(self, column: pl.Series) -> pl.Series:
        """Each cell as `"key":value`. A blank is left out if that is how the input gave this key's blanks."""
        key = self._keys.get(column.name, column.name)
        if isinstance(column.dtype, pl.Struct):
            values = column.struct.field(_JSON)
        else:
            wrapped = column.to_frame("v").to_struct().struct.json_encode()
            values = wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)
            if column.dtype == pl.String and self._kinds.get(key, set()) & {list, dict}:
                values = column.zip_with(column.str.contains(WRITTEN_POINT).fill_null(False), values)
        return f"{_encode(key)}:" + (values if key in self._optional else values.fill_null("null"))


def parse_line(line: str) -> Record | str:
    """The line's object, or what is wrong with it."""
    try:
        record = _decode(line)
        if "\\ud" in line or "\\uD" in line:
            _encode(record).encode()  # half of a surrogate pair is not text
    except RecursionError:
        return _TOO_DEEP
    except ValueError:
        record = None
    if not isinstance(record, dict):
        return "this is not a valid JSON object. Each line must hold one whole object."
    if line.count("{") + line.count("[") > MAX_NESTING and _is_too_deep(record):
        return _TOO_DEEP
    if len(line) > MAX_CELL_CHARS and any(len(str(value)) > MAX_CELL_CHARS for value in record.values()):
        return f"a value is over {MAX_CELL_CHARS:,} characters. Shorten it."
    return record


def _is_too_deep(record: Record) -> bool:
    level: list[Any] = [record]
    for _ in range(MAX_NESTING):
        inner = (value for item in level for value in (item.values() if isinstance(item, dict) else item))
        level = [value for value in inner if isinstance(value, dict | list)]
    return bool(level)


class JsonLinesFile(Source):
    def __init__(self, path: InputFile) -> None:
        opener = partial(files.open_bytes, path) if isinstance(path, Path) else partial(path.open, "rb")
        self._table = JsonLinesTable(path.name, opener)
        self.tables = [self._table]

    def check_output(self, path: Path) -> None:
        files.check_suffix(path, files.JSON_LINES, kind="JSON Lines")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        with files.packing(staging.create(path), path) as stream:
            self._table.write_to(stream, published[self._table])
