"""A map file as a source: each layer of points is a table."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.gis.layers import WGS84, Layer, Points, counted, format_of, shapely
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files
from hawksbill.formats.tables.header import distinct_names
from hawksbill.store.staging import Staging

_SAME_FORMAT = ((".geojson", ".json"), files.PARQUET)
_NONE, _POINT, _MULTIPOINT, _COLLECTION = -1, 0, 4, 7
_KINDS = (
    "point",
    "line",
    "line",
    "polygon",
    "set of several points",
    "line",
    "polygon",
    "collection of shapes",
)
"""By Shapely's id for the type."""


class LayerTable(FrameTable):
    """The features of a layer that are points, or have no geometry."""

    def __init__(self, layer: Layer) -> None:
        shapes, kinds = _unwrapped(layer.shapes)
        self._rows = np.flatnonzero(kinds <= _POINT)
        self.withheld = Counter(_KINDS[kind] for kind in kinds[kinds > _POINT])
        self.has_points = bool((kinds == _POINT).any())
        points = np.where(kinds == _POINT, shapes, np.array(None))[self._rows]
        self.has_heights = bool(shapely.has_z(points).any() or shapely.has_m(points).any())
        *_, y, x = distinct_names([*layer.attributes.columns, "geometry.y", "geometry.x"])
        columns = [column.filter(kinds <= _POINT) for column in layer.attributes]
        columns += [pl.Series(y, shapely.get_y(points), nan_to_null=True)]
        columns += [pl.Series(x, shapely.get_x(points), nan_to_null=True)]
        super().__init__(layer.name, pl.DataFrame(columns))
        self.declared_position = self._axes = (y, x)
        self.declared_crs, self.lacks_crs, self.handle = layer.crs, not layer.crs, layer.handle
        self._form, self._crs = layer.form, layer.crs
        self.published_crs = _publishable(layer.crs)
        self.changes_crs = layer.crs is not None and self.published_crs is None

    def row_number(self, index: int) -> int:
        return int(self._rows[index]) + 1

    def points(self, name: str, rows: pl.DataFrame) -> Points:
        if not set(self._axes) <= set(rows.columns):
            raise InputError(f"The coordinates of {self.name} are its geometry. Leave out --lat and --lon.")
        y, x = (rows[axis].cast(pl.Float64).to_numpy() for axis in self._axes)
        crs = self.published_crs
        if self._crs and self.changes_crs:
            from hawksbill.formats.gis.systems import converter

            x, y = (
                np.where(np.isnan(x), np.nan, axis.round(7)) for axis in converter(self._crs, WGS84)(x, y)
            )
            crs = WGS84
        return Points(name, x, y, crs, rows.drop(self._axes), self._form)


def _unwrapped(shapes: Any) -> tuple[Any, Any]:
    """The shapes, each collection of one replaced by its part, and their types."""
    shapes, kinds = shapes.copy(), shapely.get_type_id(shapes)
    while (
        single := np.isin(kinds, (_MULTIPOINT, _COLLECTION)) & (shapely.get_num_geometries(shapes) == 1)
    ).any():
        shapes[single] = shapely.get_geometry(shapes[single], 0)
        kinds = shapely.get_type_id(shapes)
    kinds[np.isin(kinds, (_POINT, _MULTIPOINT, _COLLECTION)) & shapely.is_empty(shapes)] = _NONE
    return shapes, kinds


def _publishable(crs: str | None) -> str | None:
    if crs in (None, WGS84):
        return crs
    from hawksbill.formats.gis.systems import publishable

    return publishable(str(crs))


class GisFile(Source):
    def __init__(self, path: Path) -> None:
        self._suffix, self._format = path.suffix.lower(), format_of(path)
        contents = self._format.read(path)
        tables = [LayerTable(layer) for layer in contents.layers]
        self.tables = self._tables = [table for table in tables if table.has_points]
        withheld = sum((table.withheld for table in tables), Counter[str]())
        withheld["feature with no geometry"] = sum(len(t.frame) for t in tables if not t.has_points)
        if not self.tables:
            found = ", ".join(counted(withheld))
            raise InputError(
                f"{path.name} holds no points{found and f', only {found}'}. "
                "Only single points can be protected: convert its features to points first."
            )
        self.left_out = [
            *counted(withheld),
            *["the heights and measures of points"] * any(t.has_heights for t in self._tables),
            *["a custom CRS, whose origin can mark the place (the output is in WGS 84)"]
            * any(t.changes_crs for t in self._tables),
            *contents.left_out,
        ]

    def check_output(self, path: Path) -> None:
        suffixes = next((same for same in _SAME_FORMAT if self._suffix in same), (self._suffix,))
        # The suffix tells loose files from zipped ones, so it cannot be left out.
        if path.suffix.lower() not in suffixes:
            raise InputError(
                f"The output is {self._format.KIND}, as the input is, so it cannot be named {path.name}. "
                f"End its name in {' or '.join(suffixes)}."
            )

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        tables = [table for table in self._tables if table in published]
        layers = [t.points(f"layer_{n}", pl.concat(published[t])) for n, t in enumerate(tables, 1)]
        self._format.write(layers, path, staging)
