"""pandas and GeoPandas frames, to Polars and back."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
lazy import geopandas
lazy import shapely

from hawksbill.formats.cells import TEXT
from hawksbill.formats.frames import NAME, FrameSource, FrameTable
from hawksbill.formats.source import Published
from hawksbill.formats.tables.header import check_width, distinct_names
lazy from hawksbill.formats.geometries import Geometries

_ROW = "row"  # where a cell that Polars cannot hold is found in the given frame


class PandasSource(FrameSource):
    def __init__(self, frame: Any) -> None:
        check_width(NAME, frame.shape[1])
        self._frame = frame
        levels = [n for n, label in enumerate(frame.index.names) if label is not None]
        labels = [*frame.columns, *(frame.index.names[n] for n in levels)]
        names = distinct_names(str(label) for label in labels)
        values = [frame.iloc[:, n] for n in range(frame.shape[1])]
        values += [pd.Series(frame.index.get_level_values(n)) for n in levels]
        self._labels = dict(zip(names, labels, strict=True))
        self._given = dict(zip(names, values, strict=True))
        self._index = names[frame.shape[1] :]
        active = getattr(frame, "active_geometry_name", None)
        self._geometry = next((n for n in names if active is not None and self._labels[n] == active), None)
        *_, self._y, self._x = distinct_names([*names, f"{self._geometry}.y", f"{self._geometry}.x"])
        columns = []
        for name, column in self._given.items():
            columns += self._axes(column) if name == self._geometry else [_to_polars(column).alias(name)]
        self._table = FrameTable(NAME, pl.DataFrame(columns))
        self.tables = [self._table]
        if self._geometry:
            self._table.declared_position = (self._y, self._x)
            self._table.declared_crs = frame.crs.to_string() if frame.crs else None

    def _axes(self, geometry: Any) -> list[pl.Series]:
        geometries, left_out = Geometries(np.asarray(geometry.array)), []
        if geometries.others:
            left_out.append("geometries that are not points")
        if geometries.has_heights:
            left_out.append("the heights of points")
        self.left_out = left_out
        return [geometries.y.alias(self._y), geometries.x.alias(self._x)]

    def collect(self, published: Published) -> Any:
        rows = pl.concat(published[self._table])
        columns = {}
        for name in rows.columns:
            if self._geometry and name in (self._y, self._x):
                if name == self._y:
                    columns[self._geometry] = self._points(rows)
            elif name in self._given and rows[name].dtype == self._table.frame[name].dtype:
                columns[name] = _restored(rows[name], self._given[name])
            else:
                columns[name] = rows[name].to_pandas()
        frame = pd.DataFrame(columns, index=pd.RangeIndex(rows.height))
        if index := [name for name in self._index if name in columns]:
            frame = frame.set_index(index)
            frame.index.names = [self._labels[name] for name in index]
        frame.columns = self._column_labels(list(frame.columns))
        if self._geometry not in columns:
            return frame
        return geopandas.GeoDataFrame(frame, geometry=self._frame.active_geometry_name)

    def _column_labels(self, names: list[str]) -> Any:
        given = self._frame.columns
        if isinstance(given, pd.MultiIndex):
            labels = [self._labels.get(name, (name, *[""] * (given.nlevels - 1))) for name in names]
            return pd.MultiIndex.from_tuples(labels, names=given.names)
        return pd.Index(
            [self._labels.get(name, name) for name in names], name=given.name, tupleize_cols=False
        )

    def _points(self, rows: pl.DataFrame) -> Any:
        x, y = (rows[axis].cast(pl.Float64).to_numpy() for axis in (self._x, self._y))
        points = np.where(np.isnan(x) | np.isnan(y), np.array(shapely.Point()), shapely.points(x, y))
        return geopandas.GeoSeries(points, crs=self._frame.crs)


def _to_polars(column: Any) -> pl.Series:
    """The column in a native type, or else as text beside the number of its row."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pl.Series(column.cat.codes.to_numpy()).cast(pl.Int64).replace(-1, None)
        categories = _to_polars(pd.Series(dtype.categories))
        if not isinstance(categories.dtype, pl.Struct):
            return categories.gather(codes)
    elif _is_native(column):
        return pl.Series(column.rename(""), nan_to_null=True)
    missing = column.isna().to_numpy()
    text = [None if gap else _as_text(cell) for cell, gap in zip(column, missing, strict=True)]
    cells = {TEXT: pl.Series(text, dtype=pl.String), _ROW: np.arange(len(column))}
    return pl.DataFrame(cells).to_struct()


def _is_native(column: Any) -> bool:
    if column.dtype == object:
        return bool(pd.api.types.infer_dtype(column) == "string")
    if isinstance(column.dtype, pd.SparseDtype):
        return False
    if isinstance(column.dtype, pd.DatetimeTZDtype):  # Polars knows named zones, and no fixed offsets
        return str(column.dtype.tz) == "UTC" or hasattr(column.dtype.tz, "key")
    return column.dtype.kind in "biufM" or isinstance(column.dtype, pd.StringDtype)


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _restored(column: pl.Series, given: Any) -> Any:
    """A published column in the type that it was given in, or the nearest that can hold a blank."""
    dtype = given.dtype
    if isinstance(column.dtype, pl.Struct):
        rows = column.struct.field(_ROW).fill_null(-1).to_numpy()
        values = pd.Series(given.array.take(rows, allow_fill=True), dtype=object if dtype == object else None)  # noqa: E721
        return values.cat.remove_unused_categories() if isinstance(dtype, pd.CategoricalDtype) else values
    if isinstance(dtype, pd.CategoricalDtype):
        values = pd.Series(column.to_list(), dtype=object)
        categories = dtype.categories[dtype.categories.isin(values)]
        if not values.dropna().isin(categories).all():  # rewritten
            return column.to_pandas()
        return values.astype(pd.CategoricalDtype(categories, dtype.ordered))
    if column.has_nulls() and dtype.kind in "biu":
        dtype = given.iloc[:0].convert_dtypes().dtype if isinstance(dtype, np.dtype) else dtype
        return pd.Series(column.to_list(), dtype=dtype)
    return column.to_pandas().astype(dtype)
