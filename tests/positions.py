"""Small tables in memory, and their positions."""

import polars as pl
import pytest

from hawksbill.formats.locate import Layout, find_position
from hawksbill.formats.source import Table


class Sheet(Table):
    name = "nests.csv"

    def __init__(self, cells):
        self.frame = pl.DataFrame(cells)
        self.columns = self.frame.columns

    def batches(self, columns=None):
        yield self.frame.select([self.frame[name] for name in columns or self.columns])

    def row_number(self, index):
        return index + 2


def find(cells, **said):
    table = Sheet(cells)
    return find_position(table, table.frame, Layout(**said))


def read(cells, *, blank_bad=False, **said):
    position = find(cells, **said)
    return position.read(position.table.frame, 0, blank_bad=blank_bad)


def point(cells, **said):
    points = read({name: [cell] for name, cell in cells.items()}, **said)
    return pytest.approx((points.lat[0], points.lon[0]), abs=1e-6)


def headed(headers):
    return {name: [f"{10 + i}.25", f"{11 + i}.75"] for i, name in enumerate(headers.split("|"))}
