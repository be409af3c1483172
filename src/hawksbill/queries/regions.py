"""A public list of named regions to count in."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
lazy import pyproj

from hawksbill.core.arrays import Floats, Ints
from hawksbill.errors import InputError, require
from hawksbill.formats.cells import as_text
from hawksbill.formats.locate.identity import first_called
from hawksbill.formats.locate.layout import named_column
lazy from hawksbill.formats.gis.shapes import read_shapes
lazy from hawksbill.formats.gis.systems import converter
lazy from hawksbill.regions.shapes import repaired, simple_parts, unwrapped

_WGS84 = "EPSG:4326"


class Regions:
    """Shapes of one name are one region, and one with no name goes by its number. They may overlap."""

    def __init__(self, data: Any, name_column: str | None) -> None:
        self._shapely = shapely = require("shapely", extra="gis")
        self._shapes, crs, attributes = read_shapes(data)
        if not len(self._shapes) or (shapely.get_dimensions(self._shapes) != 2).any():
            raise InputError("--regions must hold polygons, and nothing else.")
        if crs is None and (np.abs(shapely.total_bounds(self._shapes)) > [360, 90, 360, 90]).any():
            raise InputError("--regions is not in degrees, and states no CRS. Export it again with one.")
        self._crs = crs or _WGS84
        self._names = _names(attributes, name_column, len(self._shapes))
        parts = (self._crs.encode(), repr(self._names.to_list()).encode(), *shapely.to_wkb(self._shapes))
        self.digest = hashlib.sha256(b"".join(parts)).hexdigest()

    def locate(self, lat: Floats, lon: Floats) -> tuple[Ints, pl.Series]:
        """Every pair of a point's index and the name of a region that holds it."""
        pairs = [pl.DataFrame(schema={"point": pl.Int64, "shape": pl.Int64})]
        pairs += [
            pl.DataFrame({"point": points, "shape": shape}).cast(pl.Int64)
            for shape, points in self._hits(lat, lon)
        ]
        found = pl.concat(pairs).select("point", pl.lit(self._names).gather(pl.col("shape"))).unique()
        return found["point"].to_numpy(), found["region"]

    def with_empty(self, counts: pl.DataFrame) -> pl.DataFrame:
        """A row for every region, whether or not anyone was seen there."""
        return self._names.unique().to_frame().join(counts, on="region", how="left").fill_null(0)

    def _hits(self, lat: Floats, lon: Floats) -> Iterator[tuple[int, Ints]]:
        """Points go to the shapes' own CRS, in which their edges are straight."""
        x, y = (lon, lat) if self._crs == _WGS84 else converter(_WGS84, self._crs)(lon, lat)
        order = np.argsort(x)
        x, y = x[order], y[order]
        in_degrees = pyproj.CRS(self._crs).is_geographic
        for number, shape in enumerate(self._shapes):
            for part in repaired(unwrapped(simple_parts(shape)) if in_degrees else shape):
                west, south, east, north = part.bounds
                for turn in (-360, 0, 360) if in_degrees else (0,):
                    start, stop = np.searchsorted(x, west - turn), np.searchsorted(x, east - turn, "right")
                    boxed = start + np.flatnonzero((y[start:stop] >= south) & (y[start:stop] <= north))
                    if len(boxed):
                        yield (
                            number,
                            order[boxed[self._shapely.intersects_xy(part, x[boxed] + turn, y[boxed])]],
                        )


def _names(attributes: pl.DataFrame, column: str | None, count: int) -> pl.Series:
    numbers = pl.Series("region", range(1, count + 1)).cast(pl.String).str.zfill(len(str(count)))
    if column is not None:
        column = named_column(column, attributes.columns, where="--regions")
    elif (column := first_called(["name"], attributes.columns)) is None:
        return numbers
    names = as_text(attributes[column]).str.strip_chars().alias("region")
    return names.zip_with((names != "").fill_null(False), numbers)
