"""Choosing the adapter for a file, a package or a frame."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hawksbill.errors import InputError
from hawksbill.formats import gis, packages, photos
from hawksbill.formats.source import Source
from hawksbill.formats.tables import files
lazy from hawksbill.formats.frames import open_frame
lazy from hawksbill.formats.gis.source import GisFile
lazy from hawksbill.formats.packages.finding import Adapter, open_described, open_package, open_several
lazy from hawksbill.formats.photos.source import Photos
lazy from hawksbill.formats.tables.delimited import DelimitedFile
lazy from hawksbill.formats.tables.excel import Workbook
lazy from hawksbill.formats.tables.jsonlines import JsonLinesFile
lazy from hawksbill.formats.tables.parquet import ParquetFile

# Each is behind a lambda, so that only the one that is needed is imported.
_ADAPTERS: list[tuple[Sequence[str], Callable[[], Adapter]]] = [
    (files.DELIMITED, lambda: DelimitedFile),
    (files.JSON_LINES, lambda: JsonLinesFile),
    (files.PARQUET, lambda: ParquetFile),
    (files.WORKBOOKS, lambda: Workbook),
    (gis.SUFFIXES, lambda: GisFile),
    (photos.SUFFIXES, lambda: Photos),
]


def open_source(data: str | os.PathLike[str] | Any) -> Source:
    """Open a local file or folder, a list of them, or a pandas, GeoPandas or Polars frame."""
    paths = input_paths(data)
    if not paths:
        return open_frame(data)
    for path in paths:
        _check_readable(path)
    if len(paths) == 1:
        return _open_path(paths[0])
    return open_several(paths, _open_path)


def input_paths(data: Any) -> list[Path]:
    """The paths that `data` names: none, for a frame."""
    given = data if isinstance(data, list | tuple) else [data]
    return [Path(each) for each in given] if all(isinstance(e, str | os.PathLike) for e in given) else []


def _open_path(path: Path) -> Source:
    described = path.name.lower() in (packages.META_XML, packages.DATAPACKAGE)
    if described or path.is_dir() or files.has_suffix(path, packages.SUFFIXES):
        return open_described(path) if described else open_package(path, _adapter_for)
    if adapter := _adapter_for(path):
        return adapter(path)
    known = dict.fromkeys([*(suffix for suffixes, _ in _ADAPTERS for suffix in suffixes), *packages.SUFFIXES])
    raise InputError(f"The format of {path} is not known. Its name must end in one of: {', '.join(known)}.")


def _adapter_for(path: Path) -> Adapter | None:
    return next((adapter() for suffixes, adapter in _ADAPTERS if files.has_suffix(path, suffixes)), None)


def _check_readable(path: Path) -> None:
    with files.reading(str(path)):
        if not path.exists():
            raise InputError(f"{path} does not exist. Name a file on this computer.")
        if path.is_dir():
            return
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty.")
