"""Batches of rows with their true points."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from hawksbill.core.arrays import Floats, Mask

type Progress = Callable[[str, int, int | None], None]
"""Told the name of a stage, the rows that it has done, and about how many there are."""


@dataclass(frozen=True, repr=False)
class Batch:
    rows: pl.DataFrame
    lat: Floats
    lon: Floats
    start: int = 0  # how many of the table's rows come before


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


def blanked(column: pl.Series, cells: Mask) -> pl.Series:
    """The column, of any type, with those cells null."""
    if not cells.any():
        return column
    return pl.select(pl.when(pl.Series(~cells)).then(column)).to_series().alias(column.name)
