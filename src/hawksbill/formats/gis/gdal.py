"""The formats that GDAL reads and writes.

GDAL is given bytes and never a user's path, so it follows no /vsi prefix, `!` or sidecar. Each caller
first checks its format's signature, which has a zero byte: the drivers that use the network look
for text, and stop there.
"""

import io
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from hawksbill.errors import HawksbillError, InputError, require
from hawksbill.formats.gis.layers import Layer, Points, damaged, from_wkb, to_wkb
from hawksbill.formats.gis.systems import read_crs
from hawksbill.formats.tables.header import distinct_names
from hawksbill.formats.tables.parquet import ArrowColumns

pyogrio = require("pyogrio", extra="gis")

FIXED_DATE = "2000-01-01"  # where a format wants one, so that the same input gives the same bytes
_FAILURES = (RuntimeError, ValueError, LookupError, OSError, pa.ArrowException)
_TYPE_NOTES = (b"GDAL:OGR:type", b"GDAL:OGR:subtype")
_SETTINGS = {
    "OGR_CURRENT_DATE": f"{FIXED_DATE}T00:00:00.000Z",
    "OGR_SQLITE_CACHE": "128",  # MB, so that a large GeoPackage's spatial index is built in memory
    "OGR_FLATGEOBUF_STREAM_BASE_IMPL": "YES",  # the faster reader corrupts a column with a missing geometry
}


@contextmanager
def _using_gdal(failure: HawksbillError) -> Iterator[None]:
    """With our settings, and without its warnings and errors, which quote values."""
    earlier = {name: pyogrio.get_gdal_config_option(name) for name in _SETTINGS}
    pyogrio.set_gdal_config_options(_SETTINGS)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except HawksbillError:
        raise
    except _FAILURES:
        raise failure from None
    finally:
        pyogrio.set_gdal_config_options(earlier)


def read_layer(name: str, data: bytes, *, kind: str, layer: str | None = None) -> Layer:
    with _using_gdal(damaged(name, kind)):
        meta, table = pyogrio.read_arrow(data, layer=layer, datetime_as_string=True)
        if meta["geometry_type"] is None:
            table = table.append_column("geometry", pa.nulls(len(table), pa.binary()))
        wkb, table = table.columns[-1], table.remove_column(table.num_columns - 1)
        wkb.validate(full=True)
        try:
            shapes = from_wkb(name, wkb.to_numpy(zero_copy_only=False))
        except NotImplementedError:  # curves, which this slower call turns into lines
            shapes = from_wkb(name, pyogrio.raw.read(data, layer=layer, columns=[])[2])
    with _using_gdal(
        InputError(f"{name} holds text that is not in its stated encoding. Export it as UTF-8.")
    ):
        table.validate(full=True)
        columns = ArrowColumns(name, table.schema)
        return Layer(name, shapes, read_crs(name, meta["crs"]), columns.to_polars(table), columns)


def count_features(name: str, data: bytes, *, kind: str) -> int:
    """As the header gives it, or -1."""
    with _using_gdal(damaged(name, kind)):
        return int(pyogrio.read_info(data)["features"])


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for GDAL to write published points in."""
    with tempfile.TemporaryDirectory(prefix="hawksbill-") as folder:
        yield Path(folder)


def arrow_table(points: Points) -> Any:
    """The attributes in the types that they came in, with no alias, comment or default value."""
    table = points.form.to_arrow(points.attributes)
    given = {field.name: field for field in points.form.fields.values()}
    fields = []
    for field, column in zip(table.schema, points.attributes, strict=True):
        notes = (given[field.name].metadata or {}) if field.name in given else {}
        notes = {key: notes[key] for key in _TYPE_NOTES if key in notes}
        if _TYPE_NOTES[0] in notes:  # times are read as text, and a coarse date is no longer one
            same = notes[_TYPE_NOTES[0]] == b"DateTime" and column.str.contains(r"^\d{4}-\d\d-\d\dT").all()
        else:
            same = bool(notes) and field.type == given[field.name].type
        fields.append(field.with_metadata(notes) if same else field)
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields))


def unused_name(name: str, table: Any) -> str:
    return distinct_names([*(column.lower() for column in table.column_names), name])[-1]


def write_layer(
    points: Points, table: Any, target: Path | io.BytesIO, *, driver: str, **options: str
) -> None:
    geometry = unused_name("geometry", table)
    with _using_gdal(HawksbillError(f"The output could not be written as {driver}. Is the disk full?")):
        pyogrio.write_arrow(
            table.append_column(geometry, to_wkb(points)),
            target,
            layer=points.name,
            driver=driver,
            geometry_name=geometry,
            geometry_type="Point",
            crs=points.crs,
            layer_options=options,
        )
