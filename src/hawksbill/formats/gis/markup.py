"""What GPX and KML share: cells as XML text, and the order of a track's points."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from hawksbill.formats.cells import as_text
from hawksbill.formats.gis.layers import Points
from hawksbill.formats.packages.xml import local_name
from hawksbill.formats.tables.header import distinct_names

PART = "\0part"  # the handle: which track or segment a point is in
X, Y = "\0x", "\0y"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}


def without_namespaces(root: Element) -> Element:
    """Writers disagree about versions and prefixes, so elements go by their local names."""
    for element in root.iter():
        element.tag = local_name(element)
    return root


def frame_of(records: list[dict[str, Any]]) -> pl.DataFrame:
    names = dict.fromkeys(name for record in records for name in record)
    columns = ([record.get(name) for record in records] for name in names)
    return pl.DataFrame(dict(zip(distinct_names(names), columns, strict=True)))


def escaped(column: pl.Series) -> pl.Series:
    return as_text(column).str.replace_many(_ESCAPES)


def quoted(text: str) -> str:
    return f'"{escaped(pl.Series([text]))[0]}"'


def joined(*parts: str | pl.Series | pl.Expr) -> pl.Expr:
    """The parts in a row, or nothing where one is blank."""
    return pl.concat_str(part if isinstance(part, pl.Expr) else pl.lit(part) for part in parts).fill_null("")


def element(tag: str, column: pl.Series, *, attributes: str = "") -> pl.Expr:
    return joined(f"<{tag}{attributes}>", escaped(column), f"</{tag}>")


def located_rows(points: Points) -> pl.DataFrame:
    """The attributes beside the coordinates as text, which is blank where a row has no position."""
    axes = {X: points.x, Y: points.y}
    decimals = {name: pl.Series(axis, nan_to_null=True) for name, axis in axes.items()}
    for name, axis in axes.items():  # XML's decimals have no exponent
        tiny = np.flatnonzero(np.abs(axis) < 1e-4)
        plain = pl.Series(
            [np.format_float_positional(value, trim="0") for value in axis[tiny]], dtype=pl.String
        )
        decimals[name] = decimals[name].cast(pl.String).scatter(tiny, plain)
    return points.attributes.with_columns(**decimals)


def in_time_order(rows: pl.DataFrame) -> pl.DataFrame:
    """By published time. Ties stay as they were published, since the order in the source can leak."""
    if "time" not in rows.columns:
        return rows
    text = pl.col("time").cast(pl.String)
    zoned = pl.when(text.str.contains(r"(Z|[+-]\d\d:?\d\d)$")).then(text).otherwise(text + "Z")
    moment = zoned.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", strict=False)
    return rows.sort(moment, text, nulls_last=True, maintain_order=True)


def grouped(lines: pl.Series, keys: pl.Series) -> Iterator[tuple[Any, str]]:
    """The lines of each key as one text, in the order in which the keys first appear."""
    frame = pl.DataFrame({"key": keys, "line": lines})
    yield from frame.group_by("key", maintain_order=True).agg(pl.col("line").str.join("")).iter_rows()
