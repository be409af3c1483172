"""A point in one cell as well-known binary: in hex, as PostGIS writes it, or as bytes."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from hawksbill.formats.cells import as_text, is_missing

type Order = Literal["little", "big"]

_MARKS: dict[Order, str] = {"little": "01", "big": "00"}
_POINT, _MULTIPOINT = 1, 4
_Z, _M, _HAS_SRID = 1 << 31, 1 << 30, 1 << 29
_PREFIXES = ("\\x", "0x")
_NUMBER = "[0-9a-f]{16}"


@dataclass(frozen=True)
class WkbForm:
    """How a column's cells are encoded. Nothing but the code of the CRS is taken from a cell."""

    order: Order
    srid: int | None = None
    prefix: str = ""
    upper: bool = False
    binary: bool = False

    def split(self, column: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Y and X. Both are infinite for a cell that is no point, or is in another CRS."""
        text = _as_hex(column)
        srid = f"(?:{_hex(self.srid or 4326, self.order)})"
        point = _start(self.order, srid) + f"(?P<x>{_NUMBER})(?P<y>{_NUMBER})(?:{_NUMBER}){{0,2}}\\s*$"
        found = text.str.extract_groups(point).struct.unnest()
        unreadable = found["x"].is_null() & ~is_missing(text)
        x, y = (
            half.str.decode("hex").bin.reinterpret(dtype=pl.Float64, endianness=self.order).fill_nan(None)
            for half in found
        )
        return y.set(unreadable, np.inf), x.set(unreadable, np.inf)

    def join(self, lat: pl.Series, lon: pl.Series) -> pl.Series:
        kind = [_POINT | _HAS_SRID, self.srid] if self.srid else [_POINT]
        points = np.column_stack([lon, lat]).astype("<f8" if self.order == "little" else ">f8")
        numbers = pl.Series(np.frombuffer(points.tobytes().hex().encode(), "S32")).cast(pl.String)
        text = _MARKS[self.order] + "".join(_hex(word, self.order) for word in kind) + numbers
        text = text.set(lat.is_null(), None)
        if self.binary:
            return text.str.decode("hex")
        return self.prefix + (text.str.to_uppercase() if self.upper else text)


def wkb_form(sample: pl.Series) -> WkbForm | None:
    """The form of most of the sample's cells, if they are such points."""
    text = _as_hex(sample).drop_nulls().str.strip_chars()
    if not text.str.contains("[0-9a-fA-F]{40}").any():
        return None
    for order in _MARKS:
        points = text.filter(text.str.contains(_start(order, "[0-9a-f]{8}")))
        if 2 * len(points) > len(text):
            first = points[0]
            srid = re.match(_start(order, "(.{8})"), first)
            code = next(filter(None, srid.groups() if srid else ()), "")
            return WkbForm(
                order,
                srid=int.from_bytes(bytes.fromhex(code), order) or None,
                prefix=next((prefix for prefix in _PREFIXES if first.startswith(prefix)), ""),
                upper=points.str.contains("[A-F]").any(),
                binary=sample.dtype == pl.Binary,
            )
    return None


def _start(order: Order, srid: str) -> str:
    """The pattern of all that stands before the X of a point, or of a multipoint of one."""

    def head(kind: int) -> str:
        flagged = [kind | flags for flags in (0, _Z, _M, _Z | _M)]
        plain = "|".join(_hex(word, order) for word in (*flagged, kind + 1000, kind + 2000, kind + 3000))
        extended = "|".join(_hex(word | _HAS_SRID, order) for word in flagged)
        return f"{_MARKS[order]}(?:{plain}|(?:{extended}){srid})"

    prefix = "|".join(map(re.escape, _PREFIXES))
    return rf"(?i)^\s*(?:{prefix})?(?:{head(_MULTIPOINT)}{_hex(1, order)})?{head(_POINT)}"


def _hex(word: int, order: Order) -> str:
    return word.to_bytes(4, order).hex()


def _as_hex(column: pl.Series) -> pl.Series:
    return column.bin.encode("hex") if column.dtype == pl.Binary else as_text(column)
