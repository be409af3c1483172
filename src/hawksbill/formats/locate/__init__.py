"""Finding and reading the coordinates, times and individuals of a table."""

from hawksbill.formats.locate.finding import find_position
from hawksbill.formats.locate.identity import find_individual, find_record_id
from hawksbill.formats.locate.layout import Layout
from hawksbill.formats.locate.loading import LocatedTable, read_all_points, read_points
from hawksbill.formats.locate.position import Points, Position
from hawksbill.formats.locate.times import TimeColumns, find_time

__all__ = [
    "Layout",
    "LocatedTable",
    "Points",
    "Position",
    "TimeColumns",
    "find_individual",
    "find_position",
    "find_record_id",
    "find_time",
    "read_all_points",
    "read_points",
]
