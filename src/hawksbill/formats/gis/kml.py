"""KML and KMZ. Only placemarks are read: no link is followed, and no view, style or folder is kept."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.gis import markup
from hawksbill.formats.gis.layers import (
    MAX_TEXT_BYTES,
    WGS84,
    Contents,
    Layer,
    Points,
    coordinate,
    counted,
    damaged,
    read_bytes,
    shapely,
)
from hawksbill.formats.gis.markup import PART, X, Y
from hawksbill.formats.held import InputFile
from hawksbill.formats.packages.members import open_members, write_members
from hawksbill.formats.packages.xml import parse_xml
from hawksbill.formats.tables.header import check_width
from hawksbill.formats.terms import UNCERTAINTY
from hawksbill.store.staging import Staging

KIND = "KML"

_COLUMNS = {
    "name": "name",
    "description": "description",
    "time": "TimeStamp/when",
    "start time": "TimeSpan/begin",
    "end time": "TimeSpan/end",
}
_NUMBERS = dict.fromkeys(("int", "uint", "short", "ushort"), pl.Int64()) | {
    "float": pl.Float64(),
    "double": pl.Float64(),
}
_UNREAD = {"NetworkLink": "link to another map", "Model": "model", "Tour": "tour"}
_UNREAD |= dict.fromkeys(("GroundOverlay", "PhotoOverlay", "ScreenOverlay"), "overlay")
_UNREAD["SimpleArrayData"] = "list of values along a track"
_SCHEMA_HINT = re.compile(rb'xsi:schemaLocation="[^"<]*"')  # ArcGIS writes it without declaring its prefix
_GEOMETRIES = ("Point", "LineString", "LinearRing", "Polygon", "MultiGeometry")
_ROOT = (
    '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>\n'
)


def read(path: InputFile) -> Contents:
    root, unread = Element("all"), Counter[str]()
    for name, data in _documents(path, unread):
        root.append(markup.without_namespaces(parse_xml(name, _SCHEMA_HINT.sub(b"", data))))
        if root[-1].tag not in ("kml", "Document", "Folder", "Placemark"):
            raise damaged(name, KIND)
    if root.find(".//Placemark") is None and root.find(".//NetworkLink") is not None:
        raise InputError(
            f"{path.name} only links to a map, and links are not followed. Export the data itself: "
            'in Google My Maps, untick "Keep data up to date".'
        )
    unread.update(_UNREAD[element.tag] for element in root.iter() if element.tag in _UNREAD)
    types = {field.get("name", ""): field.get("type", "") for field in root.iter("SimpleField")}
    shaped = ((mark, _shape(mark)) for mark in root.iter("Placemark"))
    marks = {mark: shape for mark, shape in shaped if shape or mark.find(".//Track") is None}
    shapes = np.array(list(marks.values()), dtype=object)
    layers = [
        Layer(path.name, shapes, WGS84, _typed(path.name, [_cells(mark) for mark in marks], types)),
        _tracks(f"{path.name}, tracks", root, types),
    ]
    return Contents(layers, ["the file's folders, styles and views", *counted(unread)])


def _documents(path: InputFile, unread: Counter[str]) -> Iterator[tuple[str, bytes]]:
    if path.suffix.lower() != ".kmz":
        yield path.name, read_bytes(path, text=True)
        return
    members = open_members(path)
    for name in members.names:
        if name.lower().endswith(".kml"):
            yield members.label(name), members.read(name, max_bytes=MAX_TEXT_BYTES)
        else:
            unread["file inside the KMZ"] += 1


def _cells(mark: Element) -> dict[str, Any]:
    cells = {column: mark.findtext(path) for column, path in _COLUMNS.items()}
    data = [(each.get("name"), each.findtext("value")) for each in mark.iterfind("ExtendedData/Data")]
    data += [(each.get("name"), each.text) for each in mark.iterfind("ExtendedData/SchemaData/SimpleData")]
    for name, value in data:
        cells[f"{name} (2)" if name in _COLUMNS else name or "unnamed"] = value
    return {column: text.strip() for column, text in cells.items() if text and text.strip()}


def _typed(name: str, records: list[dict[str, Any]], types: dict[str, str]) -> pl.DataFrame:
    check_width(name, len(set().union(*records)))
    frame = markup.frame_of(records)
    numbers = (c.cast(_NUMBERS[types[c.name]], strict=False) for c in frame if types.get(c.name) in _NUMBERS)
    return frame.with_columns(c for c in numbers if c.null_count() == frame[c.name].null_count())


def _shape(parent: Element) -> Any:
    """The one geometry under a placemark or collection, or a collection of them, or None."""
    parts = [_part(child) for child in parent if child.tag in _GEOMETRIES]
    return shapely.GeometryCollection(parts) if len(parts) > 1 else next(iter(parts), None)


def _part(element: Element) -> Any:
    if element.tag == "MultiGeometry":
        return _shape(element) or shapely.GeometryCollection()
    if element.tag == "Polygon":
        rings = [
            *element.iterfind("outerBoundaryIs/LinearRing"),
            *element.iterfind("innerBoundaryIs/LinearRing"),
        ]
        outer, *holes = [pairs for pairs in map(_pairs, rings) if len(pairs) > 2] or [[]]
        return shapely.Polygon(outer, holes)
    pairs = _pairs(element)
    if element.tag == "Point":
        return shapely.MultiPoint(pairs) if len(pairs) > 1 else shapely.Point(*pairs)
    return shapely.LineString(pairs if len(pairs) > 1 else [])


def _pairs(element: Element) -> list[tuple[float, float]]:
    tuples = ",".join(map(str.strip, (element.findtext("coordinates") or "").split(","))).split()
    return [_pair(text.rstrip(",").split(",")) for text in tuples]


def _pair(numbers: list[str]) -> tuple[float, float]:
    """More than three numbers can be two with decimal commas, so they are not guessed at."""
    x, y = numbers[:2] if len(numbers) in (2, 3) else ("", "")
    return coordinate(x), coordinate(y)


def _tracks(name: str, root: Element, types: dict[str, str]) -> Layer:
    records, pairs, marks = [], [], list[int]()
    for number, mark in enumerate(root.iter("Placemark")):
        for track in mark.iter("Track"):
            cells, times = _cells(mark) | {PART: len(marks)}, iter(track.findall("when"))
            marks.append(number)
            for point in track.findall("coord"):
                time = (next(times, Element("when")).text or "").strip()
                if parts := (point.text or "").split():  # among spaces, a comma may be a decimal mark
                    numbers = [part.rstrip(",") for part in parts] if parts[1:] else parts[0].split(",")
                    records.append(cells | {"time": time or None})
                    pairs.append(_pair(numbers))
    shapes = shapely.points(np.reshape(pairs, (-1, 2)))
    return Layer(name, shapes, WGS84, _typed(name, records, types), marks, PART if records else None)


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    schemas, marks = [], []
    for points in layers:
        rows = markup.located_rows(points)
        schemas.append(_schema(points.name, rows))
        marks += _track_marks(points, rows) if PART in rows.columns else _point_marks(points.name, rows)
    data = "".join([markup.DECLARATION, _ROOT, *schemas, *marks, "</Document></kml>\n"]).encode()
    if path.suffix.lower() == ".kmz":
        with write_members(path, staging, zipped=True) as archive:
            archive.write("doc.kml", data)
    else:
        staging.create(path).write(data)


def _data_columns(rows: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
    """The columns that have no element of their own, each with its `name` attribute."""
    own = {f"{name} (2)": name for name in _COLUMNS}
    for column in rows.drop(X, Y, PART, *_COLUMNS, strict=False):
        yield f" name={markup.quoted(own.get(column.name, column.name))}", column


def _schema(schema: str, rows: pl.DataFrame) -> str:
    fields = []
    for name, column in _data_columns(rows):
        small = column.dtype.is_integer() and (column.abs() < 2**31).all()
        kind = "int" if small else "double" if column.dtype.is_numeric() else "string"
        fields.append(f'<SimpleField{name} type="{kind}"/>')
    return f'<Schema id="{schema}" name="{schema}">{"".join(fields)}</Schema>\n'


def _placemarks(schema: str, rows: pl.DataFrame, geometry: pl.Expr) -> list[str]:
    def own(column: str) -> pl.Expr:
        tag = _COLUMNS[column].rpartition("/")[2]
        return markup.element(tag, rows[column]) if column in rows.columns else pl.lit("")

    stamp = markup.joined("<TimeStamp>", own("time").replace("", None), "</TimeStamp>")
    span = markup.joined("<TimeSpan>", (own("start time") + own("end time")).replace("", None), "</TimeSpan>")
    data = [markup.element("SimpleData", column, attributes=name) for name, column in _data_columns(rows)]
    opening = f'<ExtendedData><SchemaData schemaUrl="#{schema}">'
    extended = markup.joined(opening, *data, "</SchemaData></ExtendedData>")
    parts = (own("name"), own("description"), stamp, span, extended, geometry)
    return rows.select(markup.joined("<Placemark>", *parts, "</Placemark>\n")).to_series().to_list()


def _point_marks(schema: str, rows: pl.DataFrame) -> list[str]:
    point = markup.joined("<Point><coordinates>", rows[X], ",", rows[Y], "</coordinates></Point>")
    return _placemarks(schema, rows, point)


def _track_marks(points: Points, rows: pl.DataFrame) -> list[str]:
    """A placemark for each one that had tracks, with the cells that all its points share."""
    rows = markup.in_time_order(rows.drop_nulls(X))
    times = markup.escaped(rows["time"]).fill_null("") if "time" in rows.columns else ""
    whens = markup.joined("<when>", times, "</when>\n").alias(X)
    coords = markup.joined("<gx:coord>", rows[X], " ", rows[Y], " 0</gx:coord>\n").alias(Y)
    rows = rows.with_columns(whens, coords).drop("time", strict=False)
    tracks = rows.group_by(PART, maintain_order=True).agg(pl.col(X, Y).str.join(""))
    texts = "<gx:Track>\n" + tracks[X] + tracks[Y] + "</gx:Track>"
    mark_of = pl.Series(PART, points.form)
    marks = [
        f"<gx:MultiTrack>{text}</gx:MultiTrack>" if text.count("<gx:Track>") > 1 else text
        for _, text in markup.grouped(texts, mark_of.gather(tracks[PART]))
    ]
    cells = pl.exclude(PART, UNCERTAINTY)
    shared = rows.drop(X, Y).with_columns(mark_of.gather(rows[PART])).group_by(PART, maintain_order=True)
    heads = shared.agg(pl.when(cells.n_unique() == 1).then(cells.first()), pl.col(f"^{UNCERTAINTY}$").max())
    return _placemarks(points.name, heads, pl.lit(pl.Series(marks, dtype=pl.String)))
