"""Where a trace lingers: its stays, and the places that they make up. All of it is private."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
lazy import geopandas

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import wrap
from hawksbill.core.units import spoken
from hawksbill.errors import printable
from hawksbill.formats import saving
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.locate.moments import UTC
from hawksbill.formats.opening import input_paths
from hawksbill.store.staging import Staging
from hawksbill.tracks.detector import Rule, scan, worth_compiling
from hawksbill.tracks.durations import spoken_time
from hawksbill.tracks.places import Visited
from hawksbill.tracks.trace import Reading, Trace, open_trace, read_trace

type TrackStays = tuple[Floats, Ints]

_SHOWN_PLACES = 10


def stays_of(trace: Trace, rule: Rule) -> list[TrackStays]:
    compiled = worth_compiling(trace.fixes)
    return [scan(track.times, track.lat, track.lon, rule, compiled=compiled) for track in trace.tracks]


@dataclass(frozen=True)
class Stays:
    rule: Rule
    fixes: int
    notes: Sequence[str]
    output: Path | None
    individuals: pl.Series = field(repr=False)
    found: Sequence[TrackStays] = field(repr=False)

    @cached_property
    def stays(self) -> pl.DataFrame:
        points = np.concatenate([np.empty((0, 2)), *(points for points, _ in self.found)])
        spans = np.concatenate([np.empty((0, 2), np.int64), *(spans for _, spans in self.found)])
        owners = np.repeat(np.arange(len(self.found)), [len(points) for points, _ in self.found])
        times = {name: pl.Series(spans[:, n]).cast(UTC) for n, name in enumerate(("start", "end"))}
        where = {"lat": points[:, 0].round(7), "lon": points[:, 1].round(7)}
        return pl.DataFrame({"individual": self.individuals.gather(owners)} | where | times)

    @cached_property
    def places(self) -> pl.DataFrame:
        """Each individual's places, the most used first. A place lies where its time was spent on average."""
        numbers = [place for stays in self.found for place in Visited(self.rule).visit_all(*stays)]
        hours, lon = (pl.col("end") - pl.col("start")).dt.total_microseconds() / 3.6e9, pl.col("lon")
        east = (lon - lon.first() + 180) % 360 - 180
        places = (
            self.stays.with_columns(place=pl.Series(numbers, dtype=pl.Int64))
            .group_by("individual", "place", maintain_order=True)
            .agg(
                lat=pl.col("lat").dot(hours) / hours.sum(),
                lon=lon.first() + east.dot(hours) / hours.sum(),
                visits=pl.len(),
                hours=hours.sum().round(3),
                start=pl.col("start").min(),
                end=pl.col("end").max(),
            )
            .drop("place")
            .sort("individual", "hours", descending=[False, True], maintain_order=True)
        )
        return places.with_columns(pl.col("lat").round(7), lon=wrap(places["lon"].to_numpy()).round(7))

    def as_dict(self) -> dict[str, Any]:
        """With the true locations, unless they went to a file."""
        tables = {"stays": self.stays, "places": self.places}
        return {
            "private": True,
            "output": self.output and str(self.output),
            "radius_m": self.rule.radius_m,
            "duration_s": self.rule.duration / 1e6,
            "counts": {"fixes": self.fixes, "individuals": len(self.found)}
            | {name: len(rows) for name, rows in tables.items()},
            "notes": list(self.notes),
        } | (
            {}
            if self.output
            else {name: saving.with_iso_times(rows).to_dicts() for name, rows in tables.items()}
        )

    def summary(self) -> str:
        lines = [
            f"Fixes: {self.fixes:,}. Individuals: {len(self.found):,}. Places: {len(self.places):,}. "
            f"Stays of {spoken_time(self.rule.duration / 1e6)} or more within {spoken(self.rule.radius_m)}: "
            f"{len(self.stays):,}.",
            *self.notes,
        ]
        if self.output:
            lines.append(f"Wrote {self.output}. It is private: it holds true locations.")
        elif len(self.stays):
            lines.append("The result is private: it holds true locations. Save all of it with -o.")
        return "\n".join(lines)

    def listing(self) -> str:
        """The most used places, with their true locations."""
        lines = [f"{'lat':>10}{'lon':>12}{'visits':>8}{'hours':>10}  individual"]
        top = self.places.sort("hours", descending=True, maintain_order=True).head(_SHOWN_PLACES)
        for who, lat, lon, visits, hours, *_ in top.iter_rows():
            name = "" if who is None else printable(str(who))
            lines.append(f"{lat:10.5f}{lon:12.5f}{visits:8,}{hours:10,.1f}  {name}")
        return "\n".join(lines)


@without_values
def find_stays(
    data: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    radius: str | None = None,
    duration: str | None = None,
    preset: int | None = None,
    max_gap: str | None = None,
    places: bool = False,
    time: str | None = None,
    individual: str | None = None,
    day_first: bool | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
    force: bool = False,
) -> Stays:
    """`stays`, with both tables and a summary."""
    rule = Rule.parse(radius, duration, max_gap=max_gap, preset=preset)
    reading = Reading(Layout(lat, lon, crs, hemisphere), time, individual, day_first, blank_bad_rows)
    path = None if output is None else Path(output)
    if path:
        saving.check_name(path)
    with Staging(force=force, inputs=input_paths(data)) as staging:
        file = path and staging.create(path, private=True)
        trace = read_trace(open_trace(data), reading)
        result = Stays(rule, trace.fixes, trace.notes, path, trace.individuals, stays_of(trace, rule))
        if path and file:
            saving.save(result.places if places else result.stays, path, file)
    return result


def stays(
    data: Any, output: str | os.PathLike[str] | None = None, *, places: bool = False, **options: Any
) -> Any:
    """The stays in a trace, as individual, lat, lon, start and end. They are true locations: keep them private.

    A stay is at least `duration` ("10min") within `radius` ("50m"). With `places`, each row is a place, with
    its visits and hours. The result is the kind of frame that was given, or a Polars frame for a path.
    The options are those of `hawksbill stays`.
    """
    result = find_stays(data, output, places=places, **options)
    rows = result.places if places else result.stays
    if isinstance(data, pl.DataFrame) or input_paths(data):
        return rows
    if isinstance(data, pl.LazyFrame):
        return rows.lazy()
    frame = rows.to_pandas()
    if getattr(data, "active_geometry_name", None) is None:
        return frame
    located = geopandas.GeoDataFrame(frame, geometry=geopandas.points_from_xy(frame.lon, frame.lat), crs=4326)
    return located.to_crs(data.crs) if data.crs else located
