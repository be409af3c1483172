"""A table that is stored as a folder of Parquet or CSV files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats import packages, photos
from hawksbill.formats.source import Source, Table
from hawksbill.formats.tables import files
from hawksbill.formats.tables.delimited import DelimitedFile, DelimitedTable
from hawksbill.store.staging import Staging
lazy from hawksbill.formats.tables.parquet import ParquetFile, ParquetTable, open_parquet

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PROSE = ("readme", "license", "licence", "citation", "citations", "rights", "manifest")
_PART_NAME = re.compile(r"([0-9]+|(part|data|chunk|shard)[-_.]?[0-9]+([-_].*)?)(\..*)?", re.IGNORECASE)
_TABLE_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")  # Delta Lake, Hudi and Iceberg
_PEEKED_BYTES = 1 << 16


class Part(Table):
    """One file, with a column for each folder above it that is named `key=value`.

    There can be thousands, so the file is open only between its first use and `close`.
    """

    def __init__(self, folder: Path, path: Path) -> None:
        self.path, self.name = path, path.relative_to(folder).as_posix()
        self._crs: str | None = None
        table = self._table
        pairs = (map(unquote, name.split("=", 1)) for name in self.name.split("/")[:-1] if "=" in name)
        self._keys = {
            key: None if value == _NO_VALUE else value for key, value in pairs if key not in table.columns
        }
        self.types = _types(table) | dict.fromkeys(self._keys, pl.String)
        self.columns = list(self.types)
        self.lacks: list[str] = []
        """The columns that only other parts have."""
        self.holds_any_text = (
            not isinstance(table, DelimitedTable) or "utf" in table.layout.dialect.encoding.codec
        )
        self.decimal_comma, self.handle, self.lacks_crs = table.decimal_comma, table.handle, table.lacks_crs
        self.declared_position, self.declared_crs = table.declared_position, table.declared_crs
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """Another process opens the file for itself."""
        return {name: value for name, value in vars(self).items() if name != "source"}

    @cached_property
    def source(self) -> Source:
        if files.has_suffix(self.path, files.DELIMITED):
            return DelimitedFile(self.path)
        return ParquetFile(self.path)

    @property
    def _table(self) -> Table:
        return self.source.tables[0]

    def close(self) -> None:
        vars(self).pop("source", None)

    def conform(self, types: dict[str, Any]) -> None:
        """Take the columns of the whole table."""
        self.lacks = [name for name in types if name not in self.types]
        self.types, self.columns = types, list(types)

    def adopt_crs(self, crs: str) -> None:
        self._crs = crs

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted = list(self.columns if columns is None else columns)
        added = dict.fromkeys(self.lacks) | self._keys
        for batch in self._table.batches([name for name in wanted if name not in added]):
            whole = batch.with_columns(pl.lit(value).alias(name) for name, value in added.items())
            yield pl.DataFrame([whole[name].cast(self.types[name]) for name in wanted])

    def row_number(self, index: int) -> int:
        return self._table.row_number(index)

    def write(self, batches: Iterable[pl.DataFrame], path: Path, staging: Staging) -> None:
        if self._crs:
            self._table.adopt_crs(self._crs)
        self.source.write({self._table: batches}, path, staging)


@dataclass(frozen=True)
class Partitions:
    folder: Path
    parts: list[Part]
    suffix: str
    others: int
    """How many files are not parts."""


def find_partitions(folder: Path) -> Partitions | None:
    """None, unless the folder's tables are of one format, and have the same columns or are named as parts."""
    folder = folder.resolve()
    _refuse_table_logs(folder)
    found = [path for path in sorted(folder.rglob("*")) if _is_content(path, folder)]
    suffixes = {path: suffix for path in found if (suffix := _suffix(path))}
    kinds = {suffix.removesuffix(".gz") for suffix in suffixes.values()}
    packaged = (packages.META_XML, packages.DATAPACKAGE, *photos.SUFFIXES)
    if len(kinds) != 1 or any(files.has_suffix(path, packaged) for path in found):
        return None
    named = all(_is_named_as_part(path, folder) for path in suffixes)
    if len(suffixes) < 2 and not named:
        return None
    paths = [path for path in suffixes if _has_rows(path)] or list(suffixes)[:1]
    parts = [Part(folder, path) for path in paths]
    if not named and len({frozenset(part.columns) for part in parts}) > 1:
        return None
    types = _common_types(parts)
    for part in parts:
        part.conform(types)
    return Partitions(folder, parts, suffixes[paths[0]], len(found) - len(suffixes))


def _refuse_table_logs(folder: Path) -> None:
    if any(any(folder.glob(log)) for log in _TABLE_LOGS):
        raise InputError(
            f"{folder.name} is a Delta Lake, Hudi or Iceberg table, whose files can hold rows that were deleted. "
            "Export it as plain Parquet."
        )


def _is_content(path: Path, folder: Path) -> bool:
    """Spark and its kin leave markers, checksums and empty files. A link to a folder is not followed."""
    hidden = any(name.startswith((".", "_")) and "=" not in name for name in path.relative_to(folder).parts)
    return not hidden and (path.stat().st_size > 0 if path.is_file() else path.is_symlink())


def _suffix(path: Path) -> str | None:
    if path.stem.lower() in _PROSE or not path.is_file():
        return None
    if not path.suffix:  # as in GBIF's snapshots
        with files.reading(path.name), path.open("rb") as file:
            return (
                ".parquet"
                if file.read(4) == b"PAR1" or files.has_suffix(path.parent, files.PARQUET)
                else None
            )
    return next(
        (suffix for suffix in files.PARQUET + files.DELIMITED if files.has_suffix(path, [suffix])), None
    )


def _is_named_as_part(path: Path, folder: Path) -> bool:
    keyed = path.parent != folder and "=" in path.parent.name
    return keyed or not path.suffix or bool(_PART_NAME.fullmatch(path.name))


def _has_rows(path: Path) -> bool:
    """An empty part may lack its header, or the types of its columns."""
    if not files.has_suffix(path, files.DELIMITED):
        with open_parquet(path) as file:
            return bool(file.metadata.num_rows)
    with files.reading(path.name), files.open_bytes(path) as stream:
        start = stream.read(_PEEKED_BYTES)
    if len(start) == _PEEKED_BYTES:
        return True
    return bool(start.strip() and len(next(DelimitedFile(path).tables[0].batches())))


def _types(table: Table) -> dict[str, Any]:
    if isinstance(table, DelimitedTable):
        return dict.fromkeys(table.columns, pl.String)
    return dict((table.arrow.empty if isinstance(table, ParquetTable) else next(table.batches())).schema)


def _common_types(parts: Sequence[Part]) -> dict[str, Any]:
    """Every part's columns, each in a type that holds all of its values."""
    types: dict[str, Any] = {}
    for part in parts:
        for name, own in part.types.items():
            if types.setdefault(name, own) != own:
                try:
                    both = [pl.DataFrame(schema={name: each}) for each in (types[name], own)]
                    types[name] = pl.concat(both, how="vertical_relaxed")[name].dtype
                except pl.exceptions.PolarsError:
                    raise InputError(
                        f"{part.name}, column {name!r}: its type does not go with that of the parts before it. "
                        "Export every part with the same types."
                    ) from None
    return types
