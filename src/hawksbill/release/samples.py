"""What is remembered of a table's values, in flat memory, to decide each column's treatment."""

import math

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from hawksbill.core.arrays import Floats, Words
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.release.pipeline import Batch

SAMPLE_CELLS = 4000
_MOST_NAMES = 20_000


class ColumnSample:
    """An even sample of one column's filled cells from the whole table, with their true points."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._random = np.random.default_rng(0)  # no secret: the same rows must get the same plan
        self._text, self._seen = pl.Series(dtype=pl.String), 0
        self._facts = np.empty((5, 0))  # each cell's ticket, latitude, longitude, individual and time

    def add(self, batch: Batch, tracks: Words, seconds: Floats | None) -> None:
        column = batch.rows[self._name]
        filled = np.flatnonzero(column.is_not_null().to_numpy()) if column.has_nulls() else None
        count = len(column) if filled is None else len(filled)
        self._seen += count
        share = SAMPLE_CELLS / max(self._seen, SAMPLE_CELLS)  # no more of this batch can end up in the sample
        picks = np.sort(self._random.choice(count, math.ceil(count * share), replace=False, shuffle=False))
        picks = picks if filled is None else filled[picks]
        # As if every cell had drawn a uniform ticket, and these were the lowest.
        tickets = self._random.random(len(picks)) * (len(picks) / max(count, 1))
        picked = np.zeros(len(column), np.bool_)  # a gather would first join the column's pieces
        picked[picks] = True
        times = np.full(len(picks), np.nan) if seconds is None else seconds[picks]
        self._keep(
            _detached(as_text(column.filter(picked))),
            [tickets, batch.lat[picks], batch.lon[picks], tracks[picks], times],
        )

    def merge(self, other: ColumnSample) -> None:
        self._keep(other._text, other._facts)

    def _keep(self, text: pl.Series, facts: ArrayLike) -> None:
        self._text.append(text)
        self._facts = np.hstack([self._facts, facts])
        if len(self._text) > 4 * SAMPLE_CELLS:
            self._text, self._facts = self._lowest()

    def _lowest(self) -> tuple[pl.Series, Floats]:
        rows = np.argsort(self._facts[0])[:SAMPLE_CELLS]
        return self._text.gather(rows), self._facts[:, rows]

    def cells(self) -> pl.DataFrame:
        """`text`, `lat`, `lon`, `track` and `seconds`, in random order, without missing values."""
        text, (_, lat, lon, track, seconds) = self._lowest()
        cells = pl.DataFrame(
            {"text": text.str.strip_chars(), "lat": lat, "lon": lon, "track": track, "seconds": seconds}
        )
        return cells.filter(~is_missing(text))


class PlaceNames:
    """The distinct values of the columns that name places, to look for in the columns that are kept."""

    def __init__(self, columns: list[str]) -> None:
        self._names = {column: pl.Series(dtype=pl.String) for column in columns}

    def add(self, batch: Batch) -> None:
        for column, seen in self._names.items():
            if len(seen) < _MOST_NAMES:
                self._keep(
                    column,
                    _detached(as_text(batch.rows[column]).unique(maintain_order=True).head(_MOST_NAMES)),
                )

    def merge(self, other: PlaceNames) -> None:
        for column, names in other._names.items():
            self._keep(column, names)

    def _keep(self, column: str, names: pl.Series) -> None:
        self._names[column] = (
            pl.concat([self._names[column], names]).unique(maintain_order=True).head(_MOST_NAMES)
        )

    def values(self, *, fewest: int = 1) -> pl.Series:
        """Those of the columns that have at least so many."""
        names = (names.drop_nulls() for names in self._names.values() if names.count() >= fewest)
        return pl.concat([pl.Series(dtype=pl.String), *names])


def _detached(text: pl.Series) -> pl.Series:
    """A copy. A few cells taken from a batch would otherwise keep all of its text in memory."""
    return text + ""
