"""Row order counts as a column: rows sorted by true latitude let an attacker smooth the noise away."""

import io
import math
from collections.abc import Iterable, Iterator
from itertools import chain
lazy import tempfile

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Mask
from hawksbill.core.threads import in_threads
from hawksbill.formats.cells import as_text
from hawksbill.formats.tables.limits import BATCH_ROWS
from hawksbill.release.dependence import order_follows_position
from hawksbill.release.pipeline import Batch

_MOST_POINTS = 200_000
_ENOUGH_MOVES = 1000
_RARE_TIES = 0.05
BUCKET_BYTES = 100_000_000
_BUCKETS_IN_MEMORY = 3
RANK = "hawksbill rank"


class OrderWatch:
    """Whether the order of rows tells more about position than their published times do.

    A track in time order tells nothing more. So only the rows where time fails to advance are tested:
    those that start an individual, say, or every row where there is no time.
    """

    def __init__(self) -> None:
        self._starts = np.empty((2, 0))
        self._found = False

    def add(self, batch: Batch, seconds: Floats | None) -> None:
        if self._found:
            return
        rows = _moves(batch.lat, batch.lon)
        if len(rows) > _ENOUGH_MOVES and not order_follows_position(batch.lat[rows], batch.lon[rows]):
            return
        if seconds is not None:
            rows = rows[_not_advancing(seconds, rows)]
        self._starts = np.hstack([self._starts, [batch.lat[rows], batch.lon[rows]]])
        if self._starts.shape[1] > _MOST_POINTS:
            self.follows_position()

    def follows_position(self) -> bool:
        """Of the rows so far."""
        self._found = self._found or order_follows_position(*self._starts)
        self._starts = np.empty((2, 0))
        return self._found


def _moves(lat: Floats, lon: Floats) -> np.ndarray:
    """The rows whose point differs from the one before."""
    moved = ~np.isnan(lat)
    moved[1:] &= (lat[1:] != lat[:-1]) | (lon[1:] != lon[:-1])
    return np.flatnonzero(moved)


def _not_advancing(seconds: Floats, rows: np.ndarray) -> Mask:
    steps = np.diff(seconds, prepend=np.nan)
    forwards = np.count_nonzero(steps > 0) >= np.count_nonzero(steps < 0)
    steps = steps[rows] if forwards else -steps[rows]
    advancing: Mask = steps >= 0 if np.count_nonzero(steps == 0) < _RARE_TIES * len(rows) else steps > 0
    return ~advancing


def shuffled(batches: Iterable[pl.DataFrame], *, rows: int, handle: str | None) -> Iterator[pl.DataFrame]:
    """Published rows in the order of a hash of what they say, which can tell nothing further."""
    return (batch.drop(RANK) for batch in by_rank(batches, rows=rows, handle=handle))


def by_rank(batches: Iterable[pl.DataFrame], *, rows: int, handle: str | None) -> Iterator[pl.DataFrame]:
    """The same, with that hash as a column. A large table goes through a nameless temporary file."""
    ranked = (batch.with_columns(_rank(batch.drop(filter(None, [handle])))) for batch in batches)
    first = next(ranked)
    count = math.ceil(rows * size_in_memory(first) / max(len(first), 1) / BUCKET_BYTES)
    whole = chain([first], ranked)
    for bucket in _buckets(whole, count) if count > _BUCKETS_IN_MEMORY else [pl.concat(whole, rechunk=True)]:
        order = bucket[RANK].arg_sort()
        slices = (order.slice(start, BATCH_ROWS) for start in range(0, max(len(order), 1), BATCH_ROWS))
        yield from in_threads(bucket.__getitem__, slices)


def size_in_memory(frame: pl.DataFrame) -> int:
    return int(frame.estimated_size()) + 16 * frame.height * frame.width  # Polars leaves out string views


def _rank(batch: pl.DataFrame) -> pl.Series:
    texts = (as_text(column) if column.dtype.is_nested() else column for column in batch)
    return pl.DataFrame(list(texts)).hash_rows().alias(RANK)


def _buckets(batches: Iterable[pl.DataFrame], count: int) -> Iterator[pl.DataFrame]:
    spans: dict[int, list[tuple[int, int]]] = {}
    with tempfile.TemporaryFile() as spill:
        for batch in batches:
            bucket = (batch[RANK] // (2**64 // count + 1)).alias("\0bucket")
            for (number,), part in batch.with_columns(bucket).group_by(bucket.name):
                part.drop(bucket.name).write_ipc(packed := io.BytesIO())
                spans.setdefault(number, []).append((spill.tell(), spill.write(packed.getbuffer())))
        for number in sorted(spans):
            parts = []
            for start, size in spans[number]:
                spill.seek(start)
                parts.append(pl.read_ipc(spill.read(size)))
            yield pl.concat(parts, rechunk=True)
