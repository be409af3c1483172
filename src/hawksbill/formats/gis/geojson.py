"""GeoJSON. Only geometries, properties and a named CRS are read: ids, boxes and foreign members never are."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.gis.layers import WGS84, Contents, Layer, Points, coordinate, read_bytes, shapely
from hawksbill.formats.held import InputFile
from hawksbill.formats.tables import text
from hawksbill.formats.tables.jsonlines import JsonLinesTable, Record
from hawksbill.store.staging import Staging
lazy from hawksbill.formats.gis.systems import read_crs

KIND = "GeoJSON"

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_NO_POSITION = ((None, None), ("NaN", "NaN"))  # the second is ArcGIS's


class _Properties(JsonLinesTable):
    """Properties keep their types just as the objects of JSON Lines do."""

    def __init__(self, name: str, records: list[Record]) -> None:
        self.records = records if any(records) else [{"": None}]
        super().__init__(name, lambda: io.BytesIO(b"{}"))

    def _records(self) -> Iterator[tuple[int, Record]]:
        return enumerate(self.records, 1)


def read(path: InputFile) -> Contents:
    root = _parsed(path)
    if isinstance(root, dict) and "spatialReference" in root and "type" not in root:
        raise InputError(f"{path.name} is Esri's own JSON, which is not read. Export it as GeoJSON.")
    try:
        features = _features(root)
        records = [dict(feature.get("properties") or {}) for feature in features]
        properties = _Properties(path.name, records)
        attributes = pl.concat(properties.batches()) if any(records) else pl.DataFrame()
        properties.records = []
        shapes = _shapes(path.name, [feature.get("geometry") for feature in features])
        crs = _crs(path.name, root.get("crs"))
    except InputError:
        raise
    except _MALFORMED:
        raise InputError(
            f"{path.name} is not GeoJSON: it needs features, each with a geometry and properties. "
            "Save a plain table as CSV or JSON Lines."
        ) from None
    has_ids = any("id" in feature for feature in features)
    return Contents(
        [Layer(path.name, shapes, crs, attributes, properties)], ["feature ids"] if has_ids else []
    )


def _parsed(path: InputFile) -> Any:
    data = read_bytes(path, text=True)
    encoding = text.detect_encoding(path.name, lambda: io.BytesIO(data))
    try:
        return json.loads(data.decode(encoding.codec).removeprefix("\ufeff"), parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON at line {error.lineno}, or is cut short"
    except ValueError, RecursionError:
        problem = "is nested too deeply, or is not text"
    raise InputError(f"{path.name} {problem}. Export it again.")


def _features(root: Any) -> list[Any]:
    if root["type"] == "FeatureCollection":
        return list(root["features"])
    return [root if root["type"] == "Feature" else {"geometry": root}]


def _shapes(name: str, geometries: list[Any]) -> Any:
    shapes = np.full(len(geometries), None)
    rows, pairs = [], []
    for index, geometry in enumerate(geometries):
        try:
            if geometry and geometry["type"] == "Point" and (given := geometry["coordinates"]):
                x, y, *_ = given if isinstance(given, list) else []
                if (x, y) not in _NO_POSITION:
                    pairs.append((coordinate(x), coordinate(y)))
                    rows.append(index)
            elif geometry:
                shapes[index] = shapely.geometry.shape(geometry)
        except (*_MALFORMED, shapely.errors.ShapelyError):
            raise InputError(
                f"{name}, row {index + 1}: the geometry cannot be read. Repair or remove it."
            ) from None
    shapes[rows] = shapely.points(np.reshape(pairs, (-1, 2)))
    return shapes


def _crs(name: str, member: Any) -> str | None:
    """A linked CRS is never fetched, so it counts as missing."""
    if not member:
        return WGS84
    said = member.get("properties", {})
    return read_crs(name, said.get("name") or said.get("code"))


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    (points,), stream = layers, staging.create(path)
    stream.write(b'{"type":"FeatureCollection",' + _crs_member(points.crs) + b'"features":[\n')
    points.form.write_to(lines := io.BytesIO(), [points.attributes])
    x, y = (pl.lit(pl.Series(axis, nan_to_null=True)) for axis in (points.x, points.y))
    geometry = pl.format('{{"type":"Point","coordinates":[{},{}]}}', x, y).fill_null("null")
    properties = pl.lit(pl.Series(lines.getvalue().decode().split("\n")[:-1], dtype=pl.String))
    features = pl.format('{{"type":"Feature","geometry":{},"properties":{}}}', geometry, properties)
    stream.write(pl.select(features.str.join(",\n")).item().encode() + b"\n]}\n")


def _crs_member(crs: str | None) -> bytes:
    if crs in (WGS84, "OGC:CRS84"):
        return b""
    if crs is None:  # with no member, a reader would take it for WGS 84
        return b'"crs":{"type":"name","properties":{}},'
    name = crs if "[" in crs else f"urn:ogc:def:crs:{crs.replace(':', '::')}"
    return f'"crs":{json.dumps({"type": "name", "properties": {"name": name}})},'.encode()
