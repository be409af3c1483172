"""Where the rows of a table without coordinates are: with the rows that they are joined to."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hawksbill.core.arrays import LatLon
from hawksbill.formats.cells import as_text
from hawksbill.formats.source import Table
from hawksbill.release.pipeline import Batch, blanked


class Anchors:
    """Parents are added before their children are looked up."""

    def __init__(self, tables: Sequence[Table]) -> None:
        ends = {(join.parent, join.parent_column) for table in tables for join in table.joins}
        self._points: dict[tuple[Table, str], list[pl.DataFrame]] = {end: [] for end in ends}

    def id_columns(self, table: Table) -> set[str]:
        joined = {column for parent, column in self._points if parent is table}
        return joined | {join.column for join in table.joins} | set(table.declared_ids)

    def add(self, table: Table, batch: Batch) -> None:
        for (parent, column), parts in self._points.items():
            if parent is table:
                points = pl.DataFrame({"id": _hashed(batch.rows[column]), "lat": batch.lat, "lon": batch.lon})
                parts.append(points.filter(pl.col("lat").is_not_nan()))

    def locate(self, table: Table, rows: pl.DataFrame) -> LatLon:
        lat, lon = np.full((2, len(rows)), np.nan)
        for join in table.joins:
            if join.parent is not table and (parts := self._points[join.parent, join.parent_column]):
                ids = _hashed(rows[join.column]).to_frame("id").with_row_index()
                found = ids.join(pl.concat(parts).unique("id"), on="id")
                lat[found["index"]], lon[found["index"]] = found["lat"], found["lon"]
        return lat, lon


def parents_first(tables: Sequence[Table]) -> list[Table]:
    ordered: dict[Table, None] = {}

    def visit(table: Table, below: tuple[Table, ...]) -> None:
        for join in table.joins:
            if join.parent not in (*below, table):
                visit(join.parent, (*below, table))
        ordered[table] = None

    for table in tables:
        visit(table, ())
    return list(ordered)


def _hashed(ids: pl.Series) -> pl.Series:
    text = as_text(ids).str.strip_chars()
    return blanked(text.hash(), text.is_null().to_numpy())
