"""A table that is stored as a folder of Parquet or CSV files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from hawksbill.formats import packages, photos
from hawksbill.formats.opening import open_source
from hawksbill.formats.source import Source, Table
from hawksbill.formats.tables import files
from hawksbill.store.staging import Staging

_COMPARED = 20  # parts whose columns are compared, to tell a partitioned table from related ones
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Partitions:
    folder: Path
    paths: list[Path]
    suffix: str
    others: int
    """How many files are not parts."""


class Part(Table):
    """One file, with a column for each folder above it that is named `key=value`."""

    def __init__(self, folder: Path, path: Path) -> None:
        self._location = folder, path
        self._source = _open(path)
        self._table = table = self._source.tables[0]
        self.name = table.name = path.relative_to(folder).as_posix()
        pairs = (unquote(name).split("=", 1) for name in path.relative_to(folder).parts[:-1] if "=" in name)
        self._keys = {
            key: None if value == _NO_VALUE else value for key, value in pairs if key not in table.columns
        }
        self.columns = [*table.columns, *self._keys]
        self.decimal_comma, self.handle = table.decimal_comma, table.handle
        self.declared_position, self.declared_crs = table.declared_position, table.declared_crs

    def __reduce__(self) -> tuple[type, tuple[Path, Path]]:
        """Another process opens the file for itself."""
        return Part, self._location

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted = list(self.columns if columns is None else columns)
        keys = {key: pl.lit(value, pl.String) for key, value in self._keys.items()}
        for batch in self._table.batches([name for name in wanted if name not in keys]):
            yield batch.with_columns(**keys)[wanted]

    def row_number(self, index: int) -> int:
        return self._table.row_number(index)

    def write(self, batches: Iterable[pl.DataFrame], path: Path, staging: Staging) -> None:
        self._source.write({self._table: batches}, path, staging)


def find_partitions(folder: Path) -> Partitions | None:
    """None, unless the folder's tables are several files of one format with the same columns."""
    folder = folder.resolve()
    found = [path for path in sorted(folder.rglob("*")) if _is_content(path, folder)]
    suffixes = {path: _suffix(path) for path in found}
    paths = [path for path in found if suffixes[path]]
    kinds = set(filter(None, suffixes.values()))
    packaged = (packages.META_XML, packages.DATAPACKAGE, *photos.SUFFIXES)
    if len(kinds) != 1 or any(files.has_suffix(path, packaged) for path in found):
        return None
    if len(paths) < 2 and "=" not in paths[0].parent.name:
        return None
    if len({frozenset(Part(folder, path).columns) for path in paths[:_COMPARED]}) > 1:
        return None
    return Partitions(folder, paths, kinds.pop(), len(found) - len(paths))


def _is_content(path: Path, folder: Path) -> bool:
    """Spark and its kin leave markers, checksums and empty parts."""
    hidden = any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
    return not hidden and path.is_file() and path.stat().st_size > 0


def _suffix(path: Path) -> str | None:
    if not path.suffix and files.has_suffix(path.parent, files.PARQUET):  # as in GBIF's snapshots
        return ".parquet"
    if path.stem.lower() in ("readme", "license", "licence", "citation"):
        return None
    return next(
        (suffix for suffix in files.PARQUET + files.DELIMITED if files.has_suffix(path, [suffix])), None
    )


def _open(path: Path) -> Source:
    if path.suffix:
        return open_source(path)
    from hawksbill.formats.tables.parquet import ParquetFile

    return ParquetFile(path)
