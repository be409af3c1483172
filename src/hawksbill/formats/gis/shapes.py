"""The geometries of any map file, for use as a region."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text
from hawksbill.formats.gis.layers import Layer, format_of, shapely
lazy from hawksbill.formats.frames import open_frame
lazy from hawksbill.formats.gis.systems import converter


class Shapes(NamedTuple):
    geometries: Any
    """A Shapely array in which x is the longitude or easting. None is missing or empty; some may be invalid."""
    crs: str | None
    """For `pyproj.CRS`, or None where the input does not say."""
    attributes: pl.DataFrame
    """A row for each geometry, or no columns at all."""

    def __repr__(self) -> str:
        return f"Shapes({len(self.geometries)} geometries)"


def read_shapes(data: Any) -> Shapes:
    """Every layer of a map file, in the first one's CRS; or a GeoDataFrame, GeoSeries or Shapely geometry."""
    if isinstance(data, str | os.PathLike):
        geometries, crs, attributes = _from_file(Path(data))
    elif isinstance(data, shapely.Geometry):
        geometries, crs, attributes = np.array([data]), None, pl.DataFrame()
    elif hasattr(data, "geometry") and hasattr(data, "crs"):
        geometries, crs, attributes = _from_geopandas(data)
    else:
        raise InputError(f"Give a path, a GeoDataFrame or a Shapely geometry, not a {type(data).__name__}.")
    present = ~(shapely.is_missing(geometries) | shapely.is_empty(geometries))
    attributes = pl.DataFrame([column.filter(present) for column in attributes])
    return Shapes(geometries[present], crs, attributes)


def _from_file(path: Path) -> Shapes:
    layers = [layer for layer in format_of(path).read(path).layers if len(layer.shapes)]
    if not layers:
        raise InputError(f"{path.name} holds no geometries.")
    crs = layers[0].crs
    frames = [_plain(layer.attributes.drop(layer.handle or []), len(layer.shapes)) for layer in layers]
    attributes = pl.concat(frames, how="diagonal_relaxed").drop("\0row")
    return Shapes(np.concatenate([_in_crs(layer, crs) for layer in layers]), crs, attributes)


def _from_geopandas(data: Any) -> Shapes:
    attributes = pl.DataFrame()
    if others := [name for name in getattr(data, "columns", []) if name != data.geometry.name]:
        attributes = pl.concat(open_frame(data[others]).tables[0].batches())
    crs = data.crs.to_string() if data.crs else None
    return Shapes(np.asarray(data.geometry.array), crs, _plain(attributes, len(data)).drop("\0row"))


def _plain(attributes: pl.DataFrame, rows: int) -> pl.DataFrame:
    """With nested cells as text, and a column that gives it a height even if it has no other."""
    columns = [as_text(column) if column.dtype.is_nested() else column for column in attributes]
    return pl.DataFrame([*columns, pl.Series("\0row", np.arange(rows))])


def _in_crs(layer: Layer, crs: str | None) -> Any:
    if layer.crs == crs:
        return layer.shapes
    if layer.crs is None or crs is None:
        raise InputError(f"{layer.name}: only some of the file's layers have a CRS. Give each layer one.")
    return shapely.transform(layer.shapes, converter(layer.crs, crs), interleaved=False)
