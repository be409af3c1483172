"""GPX 1.0 and 1.1 in, and 1.1 out, since only it has extensions to hold the uncertainty."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import polars as pl

from hawksbill.formats import notation
from hawksbill.formats.gis import markup
from hawksbill.formats.gis.layers import (
    WGS84,
    Contents,
    Layer,
    Points,
    coordinate,
    damaged,
    read_bytes,
    shapely,
)
from hawksbill.formats.gis.markup import PART, X, Y
from hawksbill.formats.held import InputFile
from hawksbill.formats.packages.xml import parse_xml
from hawksbill.formats.terms import UNCERTAINTY
from hawksbill.store.staging import Staging

KIND = "GPX"

# The elements of a point that are read, in the schema's order, and their columns.
_COLUMNS = {"ele": "ele", "time": "time", "name": "name", "cmt": "comment", "desc": "description"}
_COLUMNS |= {tag: tag for tag in ("sym", "type", "fix", "sat", "hdop", "vdop", "pdop")}
_ROOT = (
    '<gpx version="1.1" creator="Hawksbill" xmlns="http://www.topografix.com/GPX/1/1" '
    'xmlns:dwc="http://rs.tdwg.org/dwc/terms/">\n'
)
_COARSE_TIME = "eventDate"  # an extension, because GPX's own element takes whole times only
_LEFT_OUT = "the file's bounds, links and extensions, and the names of its routes and tracks"


def read(path: InputFile) -> Contents:
    root = markup.without_namespaces(parse_xml(path.name, read_bytes(path, text=True)))
    if root.tag != "gpx":
        raise damaged(path.name, KIND)
    segments = [(n, part) for n, track in enumerate(root.findall("trk")) for part in _segments(track)]
    layers = [
        _layer(f"{path.name}, waypoints", "wpt", [root]),
        _layer(f"{path.name}, routes", "rtept", root.findall("rte")),
        _layer(f"{path.name}, tracks", "trkpt", [part for _, part in segments], [n for n, _ in segments]),
    ]
    return Contents(layers, [_LEFT_OUT])


def _segments(track: Element) -> list[Element]:
    """Some writers put points straight into the track."""
    return [part for part in track.iter() if part.find("trkpt") is not None]


def _layer(name: str, tag: str, parents: list[Element], tracks: Sequence[int] = ()) -> Layer:
    points = [(number, point) for number, parent in enumerate(parents) for point in parent.findall(tag)]
    x, y = ([coordinate(point.get(axis)) for _, point in points] for axis in ("lon", "lat"))
    attributes = markup.frame_of([_cells(point) for _, point in points])
    layer = Layer(name, shapely.points(x, y), WGS84, attributes, (tag, tracks))
    if tag != "wpt":
        layer.attributes = pl.DataFrame([*attributes, pl.Series(PART, [number for number, _ in points])])
        layer.handle = PART
    return layer


def _cells(point: Element) -> dict[str, Any]:
    cells: dict[str, str] = {}
    for child in point:
        if child.tag == "extensions":
            if period := child.findtext(_COARSE_TIME):
                cells.setdefault("time", period)
            if uncertainty := child.findtext(UNCERTAINTY):
                cells[UNCERTAINTY] = uncertainty
        elif child.tag in _COLUMNS and (text := (child.text or "").strip()):
            cells[_COLUMNS[child.tag]] = text
    return cells


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    pieces = (piece for points in layers for piece in _pieces(points))
    staging.create(path).write("".join([markup.DECLARATION, _ROOT, *pieces, "</gpx>\n"]).encode())


def _pieces(points: Points) -> Iterator[str]:
    tag, track_of = points.form
    rows = markup.located_rows(points).drop_nulls(X)  # GPX has no point without a position
    if tag == "wpt":
        yield from _lines(tag, rows)
        return
    rows = markup.in_time_order(rows)
    parts = markup.grouped(_lines(tag, rows), rows[PART])
    if tag == "rtept":
        yield from (f"<rte>\n{text}</rte>\n" for _, text in parts)
        return
    tracks = defaultdict(list)
    for segment, text in parts:
        tracks[track_of[segment]].append(f"<trkseg>\n{text}</trkseg>\n")
    yield from (f"<trk>\n{''.join(segments)}</trk>\n" for segments in tracks.values())


def _lines(tag: str, rows: pl.DataFrame) -> pl.Series:
    if "time" in rows.columns:
        time = pl.col("time").cast(pl.String)
        coarse = time.str.contains(notation.PERIOD)
        rows = rows.with_columns(pl.when(~coarse).then(time), pl.when(coarse).then(time).alias(_COARSE_TIME))
    own = [markup.element(child, rows[name]) for child, name in _COLUMNS.items() if name in rows.columns]
    added = rows.drop(X, Y, PART, *_COLUMNS.values(), strict=False)
    extensions = [markup.element("dwc:" + re.sub(r"\W", "_", column.name), column) for column in added]
    start = (f'<{tag} lat="', rows[Y], '" lon="', rows[X].replace("180.0", "-180.0"), '">')
    return rows.select(
        markup.joined(*start, *own, "<extensions>", *extensions, f"</extensions></{tag}>\n")
    ).to_series()
