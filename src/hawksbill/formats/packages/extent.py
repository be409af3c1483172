"""The bounding box of published rows, gathered as they are written."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from hawksbill.formats.cells import as_numbers


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float


class Extent:
    def __init__(self, lat: str, lon: str) -> None:
        self._lat, self._lon = lat, lon
        self._boxes: list[Box] = []

    def watch(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            if self._lat in batch and self._lon in batch:
                points = pl.DataFrame({"x": as_numbers(batch[self._lon]), "y": as_numbers(batch[self._lat])})
                points = points.filter(pl.col("x").abs() <= 180, pl.col("y").abs() <= 90)
                if len(points):
                    self._boxes.append(Box(*points.min().row(0), *points.max().row(0)))
            yield batch

    def box(self) -> Box | None:
        """None if no row had a position."""
        if not self._boxes:
            return None
        west, south, east, north = zip(*self._boxes, strict=True)
        return Box(min(west), min(south), max(east), max(north))
