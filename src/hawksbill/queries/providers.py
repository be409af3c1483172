"""Providers of places. Each is told a centre and a radius, and nothing else."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
lazy from scipy.spatial import cKDTree

from hawksbill.core.arrays import Floats, Ints
from hawksbill.errors import HawksbillError, InputError, require
from hawksbill.formats import gis
from hawksbill.formats.cells import TEXT, as_numbers, as_text
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout, read_points
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.tables import files
from hawksbill.queries.ellipsoid import cartesian, chord_m, ground_m
lazy from hawksbill.formats.gis.shapes import read_shapes

type Provider = Callable[[float, float, float], Any]
"""`provider(lat, lon, radius_m)` gives every place in that circle, as a frame or a list of dicts."""

type Place = dict[str, Any]


class ProviderError(HawksbillError):
    """A provider failed, or its reply was not whole."""


class Filter(NamedTuple):
    """A column or tag that a place must have, with exactly this value if one is given."""

    key: str
    value: str | None


def parse_filters(given: str | Sequence[str]) -> list[Filter]:
    filters = []
    for text in [given] if isinstance(given, str) else given:
        key, equals, value = (part.strip() for part in str(text).partition("="))
        if not key or (equals and not value) or any(character < " " for character in key + value):
            raise InputError("--filter takes NAME=VALUE or NAME, on one line, such as amenity=cafe.")
        filters.append(Filter(key, value or None))
    return filters


class Retrieved(NamedTuple):
    """The places that a provider gave: these `rows` of `frame`, which lie at `points`."""

    frame: pl.DataFrame
    rows: Ints
    points: Floats

    def around(self, lat: float, lon: float, radius_m: float) -> tuple[list[Place], list[float]]:
        """Those within the radius, nearest first, and their distances."""
        apart = self.points - cartesian(lat, lon)
        squares = np.einsum("ij,ij->i", apart, apart)
        near = np.flatnonzero(squares <= chord_m(radius_m) ** 2)
        near = near[np.lexsort((self.rows[near], squares[near]))]
        return _as_places(self.frame, self.rows[near]), ground_m(np.sqrt(squares[near])).tolist()

    def matching(self, filters: Iterable[Filter]) -> Retrieved:
        rows, points = self.rows, self.points
        for key, value in filters:
            cells = as_text(
                self.frame[named_column(key, self.frame.columns, where="The table of places")][rows]
            )
            text = cells.str.strip_chars()
            keep = (text != "" if value is None else text == value).fill_null(False).to_numpy()
            rows, points = rows[keep], points[keep]
        return Retrieved(self.frame, rows, points)


class PlaceIndex:
    """A file or frame of places, read and indexed once. Pass it to `nearby` as `places`."""

    @without_values
    def __init__(
        self,
        data: Any,
        *,
        lat: str | None = None,
        lon: str | None = None,
        crs: str | None = None,
        hemisphere: str | None = None,
        blank_bad_rows: bool = False,
    ) -> None:
        self._all = _read(data, Layout(lat, lon, crs, hemisphere), blank_bad=blank_bad_rows)
        self._tree = cKDTree(self._all.points, balanced_tree=False, compact_nodes=False)

    def __len__(self) -> int:
        return len(self._all.rows)

    def __call__(self, lat: float, lon: float, radius_m: float) -> list[Place]:
        """A plain query, with no privacy: the places in a circle, nearest first."""
        return self.retrieve(lat, lon, radius_m).around(lat, lon, radius_m)[0]

    def retrieve(self, lat: float, lon: float, radius_m: float) -> Retrieved:
        found = self._tree.query_ball_point(cartesian(lat, lon), chord_m(radius_m), return_sorted=False)
        found = np.fromiter(found, np.int64, len(found))
        return Retrieved(self._all.frame, self._all.rows[found], self._all.points.take(found, axis=0))


def open_provider(places: Any, layout: Layout, *, blank_bad_rows: bool) -> Provider:
    if callable(places):
        provider: Provider = places
        return provider
    return PlaceIndex(places, **vars(layout), blank_bad_rows=blank_bad_rows)


def retrieve(
    provider: Provider, lat: float, lon: float, radius_m: float, *, layout: Layout, filters: Sequence[Filter]
) -> Retrieved:
    """Ask once. The filters are applied here, so the provider does not see them."""
    if isinstance(provider, PlaceIndex):
        return provider.retrieve(lat, lon, radius_m).matching(filters)
    try:
        reply = provider(lat, lon, radius_m)
        if (
            isinstance(reply, Iterable)
            and not _is_frame(reply)
            and not isinstance(reply, str | bytes | Mapping)
        ):
            reply = list(reply)  # a generator can fail part of the way through
    except HawksbillError:
        raise
    except Exception as error:
        raise ProviderError(
            f"The provider failed ({type(error).__name__}), so there is no answer."
        ) from error
    if isinstance(reply, list) and all(isinstance(place, Mapping) for place in reply):
        keys = dict.fromkeys([*(key for place in reply for key in place), *(key for key, _ in filters)])
        reply = pl.DataFrame([_column(str(key), [place.get(key) for place in reply]) for key in keys])
    if not _is_frame(reply):
        raise ProviderError(
            f"A provider must return a frame or a list of dicts, not a {type(reply).__name__}."
        )
    if not len(reply):
        return Retrieved(pl.DataFrame({"lat": []}), np.empty(0, np.int64), np.empty((0, 3)))
    found = _read(reply, layout)
    if len(found.rows) < len(reply):
        raise ProviderError("The provider gave a place with no position, so there is no answer.")
    return found.matching(filters)


def _is_frame(reply: object) -> bool:
    return hasattr(reply, "columns") and hasattr(reply, "__len__")


def _column(name: str, values: list[Any]) -> pl.Series:
    """Values as they were given: only those of one simple type become a typed column."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) <= 1 and kinds <= {str, int, float, bool}:
        return pl.Series(name, values)
    return pl.Series(name, values, pl.Object)


def _read(data: Any, layout: Layout, *, blank_bad: bool = False) -> Retrieved:
    if layout.lat is None and _is_map(data):
        data, layout = _map_as_table(data, layout)
    located = read_points(data, layout, blank_bad=blank_bad)
    frame = located.frame.drop(located.table.handle or ())
    for name in located.position.columns:  # text formats give even coordinates as text
        cells = frame[name]
        if cells.dtype == pl.String and (numbers := as_numbers(cells)).null_count() <= cells.null_count():
            frame = frame.with_columns(numbers)
    rows = np.flatnonzero(~np.isnan(located.lat))
    return Retrieved(
        frame.rechunk(), rows, np.ascontiguousarray(cartesian(located.lat[rows], located.lon[rows]))
    )


def _is_map(data: Any) -> bool:
    if isinstance(data, str | os.PathLike):
        return Path(data).is_file() and files.has_suffix(Path(data), gis.SUFFIXES)
    return getattr(data, "active_geometry_name", None) is not None


def _map_as_table(data: Any, layout: Layout) -> tuple[pl.DataFrame, Layout]:
    """The features of every layer. A line or a polygon stands at one point of itself."""
    shapely = require("shapely", extra="gis")
    geometries, crs, attributes = read_shapes(data)
    x, y = shapely.get_coordinates(shapely.point_on_surface(geometries)).T
    table = pl.DataFrame(attributes.to_dict() | {"geometry.y": y, "geometry.x": x})
    return table, Layout("geometry.y", "geometry.x", layout.crs or crs)


def _as_places(frame: pl.DataFrame, rows: Ints) -> list[Place]:
    names = frame.columns
    is_few = len(rows) < 50  # a gather is slow to start
    cells = map(frame.row, rows.tolist()) if is_few else frame[rows].rows()
    places = [dict(zip(names, row, strict=True)) for row in cells]
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if isinstance(dtype, pl.Struct) and dtype.fields[0].name == TEXT:  # a column of mixed types
            for place in places:
                cell = place[name] or {}
                place[name] = json.loads(cell["json"]) if cell.get("json") else cell.get(TEXT)
    return places
