"""Choosing the adapter for a file or a frame."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from hawksbill.errors import InputError
from hawksbill.formats.source import Source
from hawksbill.formats.tables import files

# Suffixes, and the module and class that read them. A module is imported when it is first needed.
_ADAPTERS = [
    (files.DELIMITED, "tables.delimited", "DelimitedFile"),
    (files.JSON_LINES, "tables.jsonlines", "JsonLinesFile"),
    (files.PARQUET, "tables.parquet", "ParquetFile"),
    (files.WORKBOOKS, "tables.excel", "Workbook"),
]


def open_source(data: str | os.PathLike[str] | Any) -> Source:
    """Open a local file, by the suffix of its name, or a pandas, GeoPandas or Polars frame."""
    if not isinstance(data, str | os.PathLike):
        from hawksbill.formats.frames import open_frame

        return open_frame(data)
    path = Path(data)
    _check_readable(path)
    for suffixes, module, name in _ADAPTERS:
        if files.has_suffix(path, suffixes):
            source: Source = getattr(import_module(f"hawksbill.formats.{module}"), name)(path)
            return source
    known = ", ".join(suffix for suffixes, _, _ in _ADAPTERS for suffix in suffixes)
    raise InputError(f"The format of {path} is not known. Its name must end in one of: {known}.")


def _check_readable(path: Path) -> None:
    with files.reading(str(path)):
        if not path.exists():
            raise InputError(f"{path} does not exist. Name a file on this computer.")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty.")
