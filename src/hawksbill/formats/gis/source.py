"""A map file as a source: each layer of points is a table."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.geometries import Geometries
from hawksbill.formats.gis.layers import WGS84, Layer, Points, counted, format_of
from hawksbill.formats.held import InputFile
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files
from hawksbill.formats.tables.header import distinct_names
from hawksbill.store.staging import Staging
lazy from hawksbill.formats.gis.systems import converter, publishable, read_crs

_SAME_FORMAT = ((".geojson", ".json"), files.PARQUET)


class LayerTable(FrameTable):
    """The features of a layer that are points, or have no geometry."""

    def __init__(self, layer: Layer) -> None:
        self.geometries = Geometries(layer.shapes)
        kept = ~self.geometries.is_other
        *_, y, x = distinct_names([*layer.attributes.columns, "geometry.y", "geometry.x"])
        columns = [*layer.attributes, self.geometries.y.alias(y), self.geometries.x.alias(x)]
        super().__init__(layer.name, pl.DataFrame(columns).filter(kept))
        self.declared_position = self._axes = (y, x)
        self.declared_crs, self.lacks_crs, self.handle = layer.crs, not layer.crs, layer.handle
        self._rows, self._form, self._crs = np.flatnonzero(kept), layer.form, layer.crs

    def adopt_crs(self, crs: str) -> None:
        self._crs = read_crs(self.name, crs)

    @property
    def changes_crs(self) -> bool:
        return self._crs is not None and _publishable(self._crs) is None

    def row_number(self, index: int) -> int:
        return int(self._rows[index]) + 1

    def points(self, name: str, rows: pl.DataFrame) -> Points:
        if not set(self._axes) <= set(rows.columns):
            raise InputError(f"The coordinates of {self.name} are its geometry. Leave out --lat and --lon.")
        y, x = (rows[axis].cast(pl.Float64).to_numpy() for axis in self._axes)
        crs = _publishable(self._crs)
        if self._crs and not crs:
            x, y = (
                np.where(np.isnan(x), np.nan, axis.round(7)) for axis in converter(self._crs, WGS84)(x, y)
            )
            crs = WGS84
        return Points(name, x, y, crs, rows.drop(self._axes), self._form)


def _publishable(crs: str | None) -> str | None:
    if crs in (None, WGS84):
        return crs
    return publishable(str(crs))


class GisFile(Source):
    def __init__(self, path: InputFile) -> None:
        self._suffix, self._format = path.suffix.lower(), format_of(path)
        contents = self._format.read(path)
        tables = [LayerTable(layer) for layer in contents.layers]
        self.tables = self._tables = [table for table in tables if table.geometries.has_points]
        withheld = sum((table.geometries.others for table in tables), Counter[str]())
        withheld["feature with no geometry"] = sum(len(t.frame) for t in tables if t not in self._tables)
        if not self.tables:
            found = ", ".join(counted(withheld))
            only = f", only {found}" if found else ""
            raise InputError(
                f"{path.name} holds no points{only}. "
                "Only single points can be protected: convert its features to points first."
            )
        self._withheld, self._unread = counted(withheld), contents.left_out

    @property
    def left_out(self) -> Sequence[str]:  # type: ignore[override]
        said = list(self._withheld)
        if any(table.geometries.has_heights for table in self._tables):
            said.append("the heights and measures of points")
        if any(table.changes_crs for table in self._tables):
            said.append("a custom CRS, whose origin can mark the place (the output is in WGS 84)")
        return said + self._unread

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
