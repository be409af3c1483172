"""GeoParquet, and Parquet with a column of its own geometry type."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyproj

from hawksbill.errors import InputError
from hawksbill.formats.gis.layers import Contents, Layer, Points, counted, from_wkb, shapely, to_wkb
from hawksbill.formats.gis.systems import read_crs
from hawksbill.formats.held import InputFile
from hawksbill.formats.tables.header import distinct_names
from hawksbill.formats.tables.parquet import ArrowColumns, geometry_types, open_parquet
from hawksbill.store.staging import Staging

KIND = "GeoParquet"

_DEFAULT_CRS = "OGC:CRS84"


def read(path: InputFile) -> Contents:
    with open_parquet(path) as file:
        table = file.read()
        try:
            primary, described = _geometries(file)
            shapes = _shapes(path.name, table[primary], described[primary].get("encoding", "WKB"))
            boxes = [c["covering"]["bbox"]["xmin"][0] for c in described.values() if "covering" in c]
        except InputError:
            raise
        except ValueError, LookupError, TypeError, AttributeError, NotImplementedError:
            raise InputError(f"{path.name} has no geometry that can be read. Export it again.") from None
        rest = table.select(
            [n for n, name in enumerate(table.column_names) if name not in (*described, *boxes)]
        )
        columns = ArrowColumns(path.name, rest.schema)
        crs = read_crs(path.name, described[primary].get("crs", _DEFAULT_CRS))
        layer = Layer(path.name, shapes, crs, columns.to_polars(rest), (columns, primary))
    others = {"column of further geometries or bounding boxes": table.num_columns - rest.num_columns - 1}
    return Contents([layer], counted(Counter(others)) + columns.left_out)


def _geometries(file: Any) -> tuple[str, dict[str, Any]]:
    """The main geometry column, and what the file says about each."""
    typed = geometry_types(file)
    for column in typed.values():
        if column.get("crs", "").startswith("srid:"):
            column["crs"] = column["crs"].replace("srid", "EPSG")
        elif column.get("crs", "").startswith("projjson:"):
            column["crs"] = file.metadata.metadata[column["crs"].partition(":")[2].encode()].decode()
    if geo := (file.metadata.metadata or {}).get(b"geo"):
        described = json.loads(geo)
        return described["primary_column"], typed | described["columns"]
    return list(typed)[0], typed  # noqa: RUF015


def _shapes(name: str, column: Any, encoding: str) -> Any:
    cells = column.combine_chunks()
    cells = getattr(cells, "storage", cells)
    if encoding == "WKB":
        return from_wkb(name, cells.to_numpy(zero_copy_only=False))
    missing, offsets = cells.is_null().to_numpy(zero_copy_only=False), list[Any]()
    while not pa.types.is_struct(cells.type):
        offsets.insert(0, cells.offsets.to_numpy())
        cells = cells.values
    xy = pa.table({axis: pc.struct_field(cells, axis) for axis in "xy"})
    coordinates = xy.to_batches()[0].to_tensor(null_to_nan=True).to_numpy()
    shapes = shapely.from_ragged_array(shapely.GeometryType[encoding.upper()], coordinates, offsets or None)
    shapes[missing] = None
    return shapes


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    (points,) = layers
    columns, primary = points.form
    table = columns.to_arrow(points.attributes)
    primary = distinct_names([*table.column_names, primary])[-1]
    column: dict[str, Any] = {"encoding": "WKB", "geometry_types": ["Point"]}
    if points.crs != _DEFAULT_CRS:
        column["crs"] = pyproj.CRS(points.crs).to_json_dict() if points.crs else None
    geo = {"version": "1.1.0", "primary_column": primary, "columns": {primary: column}}
    table = table.append_column(primary, to_wkb(points)).replace_schema_metadata({"geo": json.dumps(geo)})
    pq.write_table(table, staging.create(path), compression="zstd")
