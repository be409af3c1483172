"""A whole table in memory, with its points."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.errors import InputError, PositionNotFound
from hawksbill.formats.locate.finding import find_position
from hawksbill.formats.locate.layout import Layout
from hawksbill.formats.locate.position import Position
from hawksbill.formats.source import Table
lazy from hawksbill.formats.opening import open_source

_NOTHING_SAID = Layout()


@dataclass(frozen=True, eq=False)
class LocatedTable:
    table: Table
    position: Position
    # True values stay out of the repr, and so out of logs.
    frame: pl.DataFrame = field(repr=False)
    lat: Floats = field(repr=False)
    lon: Floats = field(repr=False)


def read_points(data: Any, layout: Layout = _NOTHING_SAID, *, blank_bad: bool = False) -> LocatedTable:
    """The one table with coordinates in a path or frame."""
    located = read_all_points(data, layout, blank_bad=blank_bad)
    if len(located) > 1:
        names = "; ".join(each.table.name for each in located)
        raise InputError(f"Several tables have coordinates ({names}). Save the one you mean as its own file.")
    return located[0]


def read_all_points(
    data: Any, layout: Layout = _NOTHING_SAID, *, blank_bad: bool = False
) -> list[LocatedTable]:
    """Every table with coordinates in a path or frame: at least one."""
    located, failures = [], []
    for table in open_source(data).tables:
        frame = pl.concat(table.batches(), how="vertical_relaxed")
        try:
            position = find_position(table, frame, layout)
        except PositionNotFound as failure:
            failures.append(failure)
            continue
        lat, lon, _ = position.read(frame, 0, blank_bad=blank_bad)
        located.append(LocatedTable(table, position, frame, lat, lon))
    if not located:
        raise failures[0] if failures else PositionNotFound("The input holds no table.")
    return located
