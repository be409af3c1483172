"""Reading a trace: each individual's fixes, in order of time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Ints
from hawksbill.errors import InputError, PositionNotFound
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.geolife import GeoLife, is_geolife
from hawksbill.formats.locate import Layout, Position, TimeColumns, find_individual, find_position, find_time
from hawksbill.formats.locate.axis import LAT, LON, Axis
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.opening import open_source
from hawksbill.formats.source import Source, Table
from hawksbill.tracks.mixing import separating_column

_SAMPLE_ROWS = 100
_NO_TIMES = "found no times with dates, such as 2025-03-01 10:00+01:00. Name their column with --time."


@dataclass(frozen=True)
class Reading:
    """What the user said about the columns of a trace."""

    layout: Layout = field(default_factory=Layout)
    time: str | None = None
    individual: str | None = None
    day_first: bool | None = None
    blank_bad: bool = False


@dataclass(frozen=True, repr=False)
class TimedTable:
    table: Table
    rows: pl.DataFrame
    position: Position
    time: TimeColumns
    individual: str | None
    fixes: pl.DataFrame
    """Each row's `individual`, `time` (microseconds), `lat` and `lon`. Any of them may be blank."""


@dataclass(frozen=True, repr=False)
class Track:
    times: Ints
    lat: Floats
    lon: Floats


class Trace(NamedTuple):
    individuals: pl.Series
    """One for each track, in the type that the table gave."""
    tracks: Sequence[Track]
    notes: Sequence[str]

    @property
    def fixes(self) -> int:
        return sum(len(track.times) for track in self.tracks)

    @property
    def names(self) -> list[str]:
        return as_text(self.individuals).fill_null("").to_list()


def open_trace(data: Any) -> Source:
    if isinstance(data, str | os.PathLike) and is_geolife(Path(data)):
        return GeoLife(Path(data))
    return open_source(data)


def timed_tables(source: Source, reading: Reading) -> tuple[list[TimedTable], list[str]]:
    """The tables that have coordinates and times, which is at least one, and notes on how they were read."""
    found: list[TimedTable] = []
    notes: list[str] = []
    failure = InputError("The input holds no table.")
    for table in source.tables:
        rows = pl.concat(table.batches(), how="vertical_relaxed", rechunk=False)
        if plain := _plainly_typed(table, rows, reading):
            found.append(_timed(table, rows, *plain, reading))
            continue
        try:
            position = find_position(table, rows.head(10 * _SAMPLE_ROWS), reading.layout)
        except PositionNotFound as error:
            failure = failure if notes else error
            continue
        if time := _find_time(table, rows, position, reading):
            found.append(_timed(table, rows, position, time, reading))
        else:
            failure = InputError(f"{table.name}: {_NO_TIMES}" if len(rows) else f"{table.name} has no rows.")
            notes.append(f"Left out {table.name}, which has no times.")
    if not found:
        raise failure
    notes += [f"Times with no zone in {t.table.name} were read as UTC." for t in found if t.time.zoneless]
    return found, notes


def _plainly_typed(table: Table, rows: pl.DataFrame, reading: Reading) -> tuple[Position, TimeColumns] | None:
    """A frame of individual, time, lat and lon needs no search, which costs as much as a million fixes do."""
    time, lat, lon = rows.schema.get("time"), pl.col("lat"), pl.col("lon")
    if (
        reading == Reading()
        and table.declared_position is None
        and set(table.columns) - {"individual"} == {"time", "lat", "lon"}
        and isinstance(time, pl.Datetime)
        and rows["lat"].dtype == rows["lon"].dtype == pl.Float64
        and rows.select(
            (lat.max() <= 90) & (lon.max() <= 180) & (lat != 0).all()
        ).item()  # 0, 0 may be no fix
    ):
        position = Position(table, Axis(LAT, "lat"), Axis(LON, "lon"))
        return position, TimeColumns(("time",), zoneless=time.time_zone is None)
    return None


def _find_time(table: Table, rows: pl.DataFrame, position: Position, reading: Reading) -> TimeColumns | None:
    columns = [name for name in table.columns if name not in position.columns + position.parts]
    options: dict[str, Any] = {"name": reading.time, "day_first": reading.day_first}
    time = find_time(columns, rows.head(_SAMPLE_ROWS), **options)
    settled = time and (time.iso or time.epoch) and rows[time.date[0]].head(_SAMPLE_ROWS).count()
    if not settled:  # only the whole column can tell days from months
        time = find_time(columns, rows, **options)
    if time and time.day_month_ambiguous:
        raise InputError(
            f"{table.name}, column {time.date[0]!r}: days and months cannot be told apart. "
            "Add --day-first or --month-first."
        )
    return time


def _timed(
    table: Table, rows: pl.DataFrame, position: Position, time: TimeColumns, reading: Reading
) -> TimedTable:
    lat, lon, _ = position.read(rows, 0, blank_bad=reading.blank_bad)
    times = time.read(rows)
    if times.has_nulls() and not reading.blank_bad:
        bad = (times.is_null() & ~is_missing(as_text(rows[time.date[0]]))).arg_true()
        if len(bad):
            raise InputError(
                f"{table.name}, row {table.row_number(bad[0])}, column {time.date[0]!r}: this cannot be read "
                "as a time. Correct it, or add --blank-bad-rows to pass over such rows."
            )
    individual = find_individual(table.columns)
    if reading.individual is not None:
        individual = named_column(reading.individual, table.columns, where=table.name)
    who = rows[individual] if individual else pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    who = who if who.dtype.is_integer() else as_text(who)
    fixes = pl.DataFrame({"individual": who, "time": times.to_physical(), "lat": lat, "lon": lon})
    read = [*position.sources, *time.columns, *filter(None, [table.handle, individual])]
    if reading.individual is None and (column := separating_column(rows.drop(read), fixes)):
        raise InputError(
            f"{table.name}: the fixes jump to and fro, and column {column!r} seems to say whose they are. "
            "Name it with --individual. If they are all one individual's, remove that column."
        )
    return TimedTable(table, rows, position, time, individual, fixes)


def read_trace(source: Source, reading: Reading) -> Trace:
    tables, notes = timed_tables(source, reading)
    fixes = pl.concat([table.fixes for table in tables], how="vertical_relaxed", rechunk=False)
    if fixes["time"].has_nulls() or np.isnan(fixes["lat"].to_numpy()).any():
        usable = fixes.filter(pl.col("time").is_not_null() & pl.col("lat").is_not_nan())
        notes.append(f"Rows passed over, with no time or no position: {len(fixes) - len(usable):,}.")
        fixes = usable
    runs = fixes["individual"].rle().struct.unnest()
    if not _is_in_order(fixes, runs):
        ordered = _in_order(fixes)
        if repeats := len(fixes) - len(ordered):
            notes.append(f"Rows passed over, which repeat an individual's time: {repeats:,}.")
        fixes, runs = ordered, ordered["individual"].rle().struct.unnest()
    times, lat, lon = (fixes[name].to_numpy() for name in ("time", "lat", "lon"))
    tracks = [Track(times[a:b], lat[a:b], lon[a:b]) for a, b in pairwise([0, *runs["len"].cum_sum()])]
    return Trace(runs["value"].alias("individual"), tracks, notes)


def _is_in_order(fixes: pl.DataFrame, runs: pl.DataFrame) -> bool:
    """Whether each individual's fixes lie together and move forward in time, as most files have them."""
    names, times = runs["value"], fixes["time"].to_numpy()
    backward = np.flatnonzero(times[1:] <= times[:-1]) + 1
    return (
        names.n_unique() == len(names)
        and trimmed(names).equals(names)
        and bool(np.isin(backward, runs["len"].cum_sum().to_numpy()).all())
    )


def _in_order(fixes: pl.DataFrame) -> pl.DataFrame:
    """Of fixes at one time, the same one is kept however the rows were ordered."""
    fixes = fixes.with_columns(trimmed(fixes["individual"]))
    fixes = fixes.sort(pl.col("individual").rank("dense"), "time", "lat", "lon")
    who, time = pl.col("individual"), pl.col("time")
    return fixes.filter(who.ne_missing(who.shift()) | time.ne_missing(time.shift()))


def trimmed(names: pl.Series) -> pl.Series:
    return names.str.strip_chars() if names.dtype == pl.String else names
