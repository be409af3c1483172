"""What the map formats have in common: layers in, and points out."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
import polars as pl
lazy import pyarrow as pa

from hawksbill.core.arrays import Floats
from hawksbill.errors import InputError, require
from hawksbill.formats.gis import FORMATS
from hawksbill.formats.held import InputFile, size_of
from hawksbill.formats.notation import FULL_WIDTH
from hawksbill.formats.tables import files
from hawksbill.store.staging import Staging

shapely = require("shapely", extra="gis")

WGS84 = "EPSG:4326"
MAX_TEXT_BYTES = 1_000_000_000  # of GeoJSON, GPX and KML, which are parsed whole

_PLAIN = str.maketrans(FULL_WIDTH | {"−": "-"})
_CONTAINED = {".zip": "shapefile"} | dict.fromkeys(files.PARQUET, "geoparquet")


@dataclass(repr=False, eq=False)
class Layer:
    name: str
    """What messages call it. It is never the layer's own name, which can name the place."""
    shapes: Any
    """A Shapely array, with None where a feature has no geometry."""
    crs: str | None
    attributes: pl.DataFrame
    """A row for each shape, or no columns at all."""
    form: Any = None
    """What its format needs in order to write it again. It holds no values."""
    handle: str | None = None


@dataclass(repr=False)
class Contents:
    layers: list[Layer]
    left_out: list[str] = field(default_factory=list)


class Points(NamedTuple):
    """A published layer. A row without a position has NaN."""

    name: str
    x: Floats
    y: Floats
    crs: str | None
    attributes: pl.DataFrame
    form: Any

    def __repr__(self) -> str:
        return f"Points({self.name})"


class Format(Protocol):
    KIND: str

    def read(self, path: InputFile) -> Contents: ...

    def write(self, layers: Sequence[Points], path: Path, staging: Staging) -> None: ...


def format_of(path: InputFile) -> Format:
    known = FORMATS | _CONTAINED
    if path.suffix.lower() not in known:
        raise InputError(f"{path} is not a map file. Its name must end in one of: {', '.join(known)}.")
    return cast(Format, import_module(f"{__package__}.{known[path.suffix.lower()]}"))


def read_bytes(path: InputFile, *, text: bool = False) -> bytes:
    with files.reading(str(path)):
        if text and size_of(path) > MAX_TEXT_BYTES:
            raise InputError(f"{path.name} is over {MAX_TEXT_BYTES // 10**9} GB. Save it as a GeoPackage.")
        return path.read_bytes()


def damaged(name: str, kind: str) -> InputError:
    return InputError(f"{name} is not {kind}, or is damaged or cut short. Copy or export it again.")


def counted(counts: Counter[str]) -> list[str]:
    """Phrases such as `3 lines`. The first word of each key is a noun in the singular."""
    phrases = []
    for thing, count in counts.items():
        noun, space, rest = thing.partition(" ")
        if count:
            phrases.append(f"{count:,} {noun}{'s' if count > 1 else ''}{space}{rest}")
    return phrases


def coordinate(given: Any) -> float:
    """Infinite where it is no number, so that the row is refused, or blanked on request, like any other."""
    if isinstance(given, str):  # Python would read 1_30 as 130
        given = None if "_" in given else given if given.isascii() else given.translate(_PLAIN)
    try:
        value = math.inf if isinstance(given, bool) else float(given)
    except ValueError, TypeError, OverflowError:
        return math.inf
    return value if math.isfinite(value) else math.inf


def from_wkb(name: str, wkb: Any) -> Any:
    """A Shapely array from an array of bytes and None."""
    shapes = shapely.from_wkb(wkb, on_invalid="fix")
    for index in np.flatnonzero(shapely.is_missing(shapes)):
        if wkb[index]:
            raise InputError(f"{name}, row {index + 1}: the geometry cannot be read. Repair or remove it.")
    return shapes


def to_wkb(points: Points) -> Any:
    """An Arrow array of two-dimensional points, made without an object for each."""
    packed = np.empty(len(points.x), [("little_endian", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])
    packed["little_endian"], packed["type"], packed["x"], packed["y"] = 1, 1, points.x, points.y
    cells = pa.array(packed.view(f"S{packed.itemsize}"), pa.binary(packed.itemsize), mask=np.isnan(points.x))
    return cells.cast(pa.binary())
