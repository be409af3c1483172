"""Saving a table that Hawksbill made itself, in the format that the file's name asks for."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

from hawksbill.errors import InputError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = (*_SEPARATORS, ".jsonl", ".parquet")
_FORMULA = r"^([=@\t\r]|[-+].*[^0-9.])"


def check_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"The name of {path} must end in one of: {', '.join(_SUFFIXES)}.")


def save(rows: pl.DataFrame, path: Path, file: BinaryIO) -> None:
    """Write to the file that will become `path`. In CSV, an apostrophe keeps text from running as a formula."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        rows.write_parquet(file)
        return
    rows = with_iso_times(rows)
    if suffix == ".jsonl":
        file.write(rows.write_ndjson().encode())
    else:
        inert = rows.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}"))
        file.write(inert.write_csv(separator=_SEPARATORS[suffix], float_scientific=False).encode())


def with_iso_times(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(pl.col(pl.Datetime(time_zone="UTC")).dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ"))
