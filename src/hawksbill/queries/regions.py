"""A public list of named regions to count in."""

import hashlib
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
lazy from hawksbill.regions.polygons import Polygons

_WGS84 = "EPSG:4326"


class Regions:
    """Shapes of one name are one region, and one with no name goes by its number. They may overlap."""

    def __init__(self, data: Any, name_column: str | None) -> None:
        shapely = require("shapely", extra="gis")
        shapes, crs, attributes = read_shapes(data)
        if not len(shapes) or (shapely.get_dimensions(shapes) != 2).any():
            raise InputError("--regions must hold polygons, and nothing else.")
        if crs is None and (np.abs(shapely.total_bounds(shapes)) > [360, 90, 360, 90]).any():
            raise InputError("--regions is not in degrees, and states no CRS. Export it again with one.")
        self._crs = crs or _WGS84
        self._names = _names(attributes, name_column, len(shapes))
        self._polygons = Polygons(shapes, in_degrees=pyproj.CRS(self._crs).is_geographic)
        parts = (self._crs.encode(), repr(self._names.to_list()).encode(), *shapely.to_wkb(shapes))
        self.digest = hashlib.sha256(b"".join(parts)).hexdigest()

    def locate(self, lat: Floats, lon: Floats) -> tuple[Ints, pl.Series]:
        """Every pair of a point's index and the name of a region that holds it."""
        # Points go to the shapes' own CRS, in which their edges are straight.
        x, y = (lon, lat) if self._crs == _WGS84 else converter(_WGS84, self._crs)(lon, lat)
        point, shape = self._polygons.hits(x, y)
        found = pl.DataFrame({"point": point, "region": self._names.gather(shape)}).unique()
        return found["point"].to_numpy(), found["region"]

    def with_empty(self, counts: pl.DataFrame) -> pl.DataFrame:
        """A row for every region, whether or not anyone was seen there."""
        return self._names.unique().to_frame().join(counts, on="region", how="left").fill_null(0)


def _names(attributes: pl.DataFrame, column: str | None, count: int) -> pl.Series:
    numbers = pl.Series("region", range(1, count + 1)).cast(pl.String).str.zfill(len(str(count)))
    if column is not None:
        column = named_column(column, attributes.columns, where="--regions")
    elif (column := first_called(["name"], attributes.columns)) is None:
        return numbers
    names = as_text(attributes[column]).str.strip_chars().alias("region")
    return names.zip_with((names != "").fill_null(False), numbers)
