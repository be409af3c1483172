"""Small tables, and the command line, for tests."""

import csv
import gzip
import zipfile

import numpy as np
import polars as pl
from click.testing import CliRunner

from hawksbill.cli import commands

KEY = bytes(range(32))


def run(*args, input=None):
    return CliRunner().invoke(commands, [str(arg) for arg in args], input=input)


def scattered(count=300, /, *, seed=0, spread=0.5, **columns):
    """Points near Melaka in no order. A callable column is given the frame and a generator."""
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "lat": (2.3161 + rng.uniform(-spread, spread, count)).round(6),
            "lon": (102.0704 + rng.uniform(-spread, spread, count)).round(6),
        }
    )
    for name, values in columns.items():
        values = values(frame, rng) if callable(values) else values
        frame = frame.with_columns(pl.Series(name, [values] * count if np.isscalar(values) else values))
    return frame


def read_rows(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def all_text(path):
    """Everything in a file, unpacked, to search for what must not be there."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"\n".join(archive.read(name) for name in archive.namelist()).decode("latin-1")
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("latin-1")
