"""Cells of an .xlsx sheet that are merged down a column. The file gives their value to the first row alone."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from hawksbill.formats.packages.xml import parse_xml

_DOWN_A_COLUMN = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})["']""")
_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


class Merge(NamedTuple):
    """Columns and rows count from 0."""

    column: int
    rows: range


def read_merges(name: str, book: zipfile.ZipFile) -> dict[int, list[Merge]]:
    """By the index of the sheet."""
    members = set(book.namelist())
    if not {_BOOK, _LINKS} <= members:
        return {}
    targets = {link.get("Id"): link.get("Target", "") for link in parse_xml(name, book.read(_LINKS))}
    found = {}
    for index, sheet in enumerate(parse_xml(name, book.read(_BOOK)).iterfind("{*}sheets/{*}sheet")):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        member = "xl/" + targets.get(link, "").removeprefix("/xl/")
        found[index] = list(_merges(book.read(member))) if member in members else []
    return found


def _merges(xml: bytes) -> Iterator[Merge]:
    for letters, first, last in _DOWN_A_COLUMN.findall(xml):
        column = reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
        yield Merge(column - 1, range(int(first) - 1, int(last)))


def filled_down(grid: pl.DataFrame, merges: list[Merge], *, below: int) -> pl.DataFrame:
    """With a merged value in each of its rows. The grid's columns are named by their numbers."""
    sources: dict[str, np.ndarray] = {}
    for column, rows in merges:
        if below < rows.start < grid.height and (name := str(column)) in grid:
            if name not in sources:
                sources[name] = np.arange(grid.height)
            sources[name][rows.start : rows.stop] = rows.start
    return grid.with_columns(grid[name].gather(rows) for name, rows in sources.items())
