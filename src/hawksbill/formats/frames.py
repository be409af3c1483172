"""Frames in memory as sources."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.source import Published, Source, Table
from hawksbill.formats.tables.header import check_width, distinct_names
from hawksbill.formats.tables.limits import BATCH_ROWS
from hawksbill.store.staging import Staging
lazy from hawksbill.formats.tables.pandas_frames import PandasSource

NAME = "the frame"


class FrameTable(Table):
    """A table that is wholly in memory."""

    def __init__(self, name: str, frame: pl.DataFrame) -> None:
        check_width(name, frame.width)
        self.name = name
        self.frame = frame
        self.columns = frame.columns

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        frame = self.frame if columns is None else self.frame[list(columns)]
        for start in range(0, max(frame.height, 1), BATCH_ROWS):
            yield frame.slice(start, BATCH_ROWS)

    def expected_rows(self) -> int:
        return self.frame.height


class FrameSource(Source):
    """A frame has no file format: it is only collected."""

    def check_output(self, path: Path) -> NoReturn:
        raise InputError(
            f"A frame is returned as a frame, and not written to {path}. Save the result yourself."
        )

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        self.check_output(path)


class PolarsSource(FrameSource):
    def __init__(self, frame: pl.DataFrame | pl.LazyFrame) -> None:
        self._lazy = isinstance(frame, pl.LazyFrame)
        # Collected once, because a query can give its rows in another order each time.
        rows = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
        self._labels = dict(zip(distinct_names(rows.columns), rows.columns, strict=True))
        self.tables = [FrameTable(NAME, pl.DataFrame(dict(zip(self._labels, rows, strict=True))))]

    def collect(self, published: Published) -> pl.DataFrame | pl.LazyFrame:
        frame = pl.concat(published[self.tables[0]])
        frame = pl.DataFrame({self._labels.get(c.name, c.name): _without_unused_categories(c) for c in frame})
        return frame.lazy() if self._lazy else frame


def _without_unused_categories(column: pl.Series) -> pl.Series:
    if not isinstance(column.dtype, pl.Enum):
        return column
    text, categories = column.cast(pl.String), column.dtype.categories
    return text.cast(pl.Enum(categories.filter(categories.is_in(text.unique().implode()))))


def open_frame(frame: Any) -> Source:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return PolarsSource(frame)
    if "pandas" in sys.modules and isinstance(frame, sys.modules["pandas"].DataFrame):
        return PandasSource(frame)
    raise InputError(
        f"Give a path, or a pandas, GeoPandas or Polars frame, and not a {type(frame).__name__}."
    )
