"""Parquet, streamed in its own types."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from hawksbill.errors import InputError
from hawksbill.formats.source import Published, Source, Table
from hawksbill.formats.tables import files
from hawksbill.formats.tables.header import check_width, distinct_names
from hawksbill.formats.tables.limits import BATCH_ROWS
from hawksbill.store.staging import Staging

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")  # pandas saves it; it can carry order or places
_CELLS_AT_ONCE = 4_000_000


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._path = path
        with self._open() as file:
            schema, self._rows = file.schema_arrow, file.metadata.num_rows
            check_width(self.name, len(schema))
            if len(set(schema.names)) < len(schema):
                raise InputError(f"{self.name} has two columns of the same name. Rename one.")
            fields = [field for field in schema if not _UNNAMED_INDEX.fullmatch(field.name)]
            self.has_unnamed_index = len(fields) < len(schema)
            self.columns = distinct_names(field.name for field in fields)
            self._fields = dict(zip(self.columns, fields, strict=True))
            self._empty = self._to_polars(pa.Table.from_batches([], schema), self.columns)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with files.reading(self.name), self._path.open("rb") as stream:
            try:
                yield pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
            except (pa.ArrowException, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
                raise InputError(f"{self.name} cannot be read as Parquet. Export it again.") from None

    def _to_polars(self, batch: Any, columns: Sequence[str]) -> pl.DataFrame:
        arrays = (batch.column(self._fields[name].name) for name in columns)
        return pl.DataFrame([_plain(pl.Series(n, a)) for n, a in zip(columns, arrays, strict=True)])

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted = list(self.columns if columns is None else columns)
        if not self._rows:
            yield self._empty[wanted]
            return
        rows = min(BATCH_ROWS, _CELLS_AT_ONCE // len(self.columns))
        with self._open() as file:
            for batch in file.iter_batches(rows, columns=[self._fields[name].name for name in wanted]):
                yield self._to_polars(batch, wanted)

    def expected_rows(self) -> int:
        return int(self._rows)

    def write_to(self, stream: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
        tables = (self._to_arrow(batch) for batch in batches)
        first = next(tables)
        with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
            for table in chain([first], tables):
                writer.write_table(table)

    def _to_arrow(self, batch: pl.DataFrame) -> Any:
        """Arrays and names alone, so that no metadata is carried over."""
        arrays = {}
        for column in batch:
            array, field = _plain(column).to_arrow(), self._fields.get(column.name)
            if field is not None and column.dtype == self._empty[column.name].dtype:
                array = _in_type(array, field.type)
            arrays[column.name if field is None else field.name] = array
        return pa.table(arrays)


def _in_type(array: Any, given: Any) -> Any:
    if pa.types.is_dictionary(given):
        return array.cast(given.value_type).dictionary_encode()
    if pa.types.is_nested(given) or isinstance(given, pa.BaseExtensionType):
        return array
    return array.cast(given)


def _plain(column: pl.Series) -> pl.Series:
    """Without categories or extension types, both of which hold values apart from the cells."""
    return column.cast(_plain_type(column.dtype))


def _plain_type(dtype: Any) -> Any:
    if isinstance(dtype, pl.Categorical | pl.Enum):
        return pl.String
    if isinstance(dtype, pl.BaseExtension):
        return _plain_type(dtype.ext_storage())
    if isinstance(dtype, pl.List):
        return pl.List(_plain_type(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(_plain_type(dtype.inner), dtype.size)
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _plain_type(field.dtype) for field in dtype.fields})
    return dtype


class ParquetFile(Source):
    def __init__(self, path: Path) -> None:
        self._table = ParquetTable(path)
        self.tables = [self._table]
        if self._table.has_unnamed_index:
            self.left_out = ["the unnamed index"]

    def check_output(self, path: Path) -> None:
        files.check_suffix(path, files.PARQUET, kind="Parquet")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        self._table.write_to(staging.create(path), published[self._table])
