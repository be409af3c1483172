"""GeoLife traces: one .plt file, or a folder of them, as the table individual, time, lat, lon."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files
from hawksbill.store.staging import Staging

_HEADER_LINES = 6
_FIX = r"^\s*(?P<lat>[-+0-9.eE]+)\s*,\s*(?P<lon>[-+0-9.eE]+)\s*,[^,]*,[^,]*,[^,]*,(?P<date>[^,]+),(?P<clock>[^,]+)"


def is_geolife(path: Path) -> bool:
    return any(_traces(path)) if path.is_dir() else files.has_suffix(path, [".plt"])


def _traces(folder: Path) -> list[Path]:
    """macOS leaves a hidden twin of each file on some disks."""
    return sorted(path for path in folder.rglob("*.[pP][lL][tT]") if not path.name.startswith("."))


class GeoLife(Source):
    """A file at `NAME/Trajectory/` belongs to NAME, and any other to the folder that holds it."""

    left_out = ("the altitudes",)

    def __init__(self, path: Path) -> None:
        self.tables = [FrameTable(path.name, _read(_traces(path) if path.is_dir() else [path]))]

    def check_output(self, path: Path) -> None:
        if not files.has_suffix(path, [".csv"]):
            raise InputError(f"GeoLife traces are written as CSV, so end the name of {path.name} in .csv.")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        rows = pl.concat(published[self.tables[0]])
        rows.write_csv(staging.create(path), datetime_format="%Y-%m-%dT%H:%M:%SZ")


def _read(paths: list[Path]) -> pl.DataFrame:
    parts = [_lines(path) for path in paths]
    starts = [0, *accumulate(map(len, parts))]
    lines = pl.concat(parts)
    if lines.is_empty():
        raise InputError(f"{paths[0]} holds no fixes.")
    field = pl.col("line").str.extract_groups(_FIX).struct
    moment = pl.col("date").str.strip_chars() + " " + pl.col("clock").str.strip_chars()
    rows = lines.select("individual", field.unnest()).select(
        "individual",
        moment.str.to_datetime("%Y-%m-%d %H:%M:%S", time_zone="UTC", strict=False).alias("time"),
        pl.col("lat", "lon").cast(pl.Float64, strict=False),
    )
    sound = rows["time"].is_not_null() & (rows["lat"].abs() <= 90) & (rows["lon"].abs() <= 180)
    if len(bad := (~sound.fill_null(False)).arg_true()):
        raise InputError(
            f"{paths[bisect_right(starts, bad[0]) - 1]}, line {lines['number'][bad[0]]}: this is no GeoLife fix "
            "(latitude, longitude, 0, altitude, days, date, time). Correct or delete it."
        )
    return rows


def _lines(path: Path) -> pl.DataFrame:
    with files.reading(str(path)):
        lines = pl.Series("line", path.read_text("utf-8-sig", "replace").splitlines(), pl.String)
    folder = path.resolve().parent
    owner = folder.parent if folder.name.lower() == "trajectory" else folder
    header = (pl.col("number") <= _HEADER_LINES) & ~pl.col("line").str.contains(_FIX + ":")
    return (
        lines.to_frame()
        .with_row_index("number", 1)
        .filter(~header & pl.col("line").str.contains(r"[^\s,]"))
        .with_columns(individual=pl.lit(owner.name))
    )
