"""Parquet, streamed in its own types."""

import json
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
from hawksbill.formats.held import InputFile
from hawksbill.formats.source import Published, Source, Table
from hawksbill.formats.tables import files
from hawksbill.formats.tables.header import check_width, distinct_names
from hawksbill.formats.tables.limits import BATCH_ROWS
from hawksbill.store.staging import Staging
lazy from hawksbill.formats.gis.source import GisFile

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")  # pandas saves it; it can carry order or places
_CELLS_AT_ONCE = 4_000_000


@contextmanager
def open_parquet(path: InputFile) -> Iterator[Any]:
    with files.reading(path.name), path.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        except pa.ArrowException, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException:
            raise InputError(f"{path.name} cannot be read as Parquet. Export it again.") from None


def geometry_types(file: Any) -> dict[str, dict[str, Any]]:
    """The columns of Parquet's own geometry types, and what their types say."""
    types = {column.path: column.logical_type.to_json() for column in file.schema}
    return {name: json.loads(text) for name, text in types.items() if re.search("Geometry|Geography", text)}


class ArrowColumns:
    """Arrow columns to Polars, and back into the types that they had."""

    def __init__(self, name: str, schema: Any) -> None:
        check_width(name, len(schema))
        if len(set(schema.names)) < len(schema):
            raise InputError(f"{name} has two columns of the same name. Rename one.")
        fields = [field for field in schema if not _UNNAMED_INDEX.fullmatch(field.name)]
        self.left_out = ["the unnamed index"] if len(fields) < len(schema) else []
        self.fields = dict(zip(distinct_names(field.name for field in fields), fields, strict=True))
        self.empty = self.to_polars(pa.Table.from_batches([], schema))

    def to_polars(self, batch: Any, columns: Sequence[str] | None = None) -> pl.DataFrame:
        names = self.fields if columns is None else columns
        return pl.DataFrame([_plain(pl.Series(n, batch.column(self.fields[n].name))) for n in names])

    def to_arrow(self, batch: pl.DataFrame) -> Any:
        """Arrays and names alone, so that no metadata is carried over."""
        arrays = {}
        for column in batch:
            array, field = _plain(column).to_arrow(), self.fields.get(column.name)
            if field is not None and column.dtype == self.empty[column.name].dtype:
                array = _in_type(array, field.type)
            arrays[column.name if field is None else field.name] = array
        return pa.table(arrays)


class ParquetTable(Table):
    def __init__(self, path: InputFile) -> None:
        self.name = path.name
        self._path = path
        with open_parquet(path) as file:
            self.arrow, self._rows = ArrowColumns(self.name, file.schema_arrow), file.metadata.num_rows
        self.columns = list(self.arrow.fields)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted = list(self.columns if columns is None else columns)
        if not self._rows:
            yield self.arrow.empty[wanted]
            return
        rows = min(BATCH_ROWS, _CELLS_AT_ONCE // len(self.columns))
        with open_parquet(self._path) as file:
            for batch in file.iter_batches(rows, columns=[self.arrow.fields[name].name for name in wanted]):
                yield self.arrow.to_polars(batch, wanted)

    def expected_rows(self) -> int:
        return int(self._rows)

    def write_to(self, stream: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
        tables = (self.arrow.to_arrow(batch) for batch in batches)
        first = next(tables)
        with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
            for table in chain([first], tables):
                writer.write_table(table)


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
    def __new__(cls, path: InputFile) -> Any:
        """A file with a geometry is a map, whose suffix is the same."""
        with open_parquet(path) as file:
            is_map = b"geo" in (file.metadata.metadata or {}) or geometry_types(file)
        if not is_map:
            return super().__new__(cls)
        return GisFile(path)

    def __init__(self, path: InputFile) -> None:
        self._table = ParquetTable(path)
        self.tables = [self._table]
        self.left_out = self._table.arrow.left_out

    def check_output(self, path: Path) -> None:
        files.check_suffix(path, files.PARQUET, kind="Parquet")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        self._table.write_to(staging.create(path), published[self._table])
