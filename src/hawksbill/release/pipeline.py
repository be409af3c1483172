"""Batches of rows with their true points, and work on them across threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import polars as pl

from hawksbill.core.arrays import Floats

T = TypeVar("T")
U = TypeVar("U")

Progress = Callable[[str, int, int | None], None]
"""Told the name of a stage, the rows that it has done, and about how many there are."""

_AHEAD = 2  # batches in hand at once, which bounds memory


@dataclass(frozen=True, repr=False)
class Batch:
    rows: pl.DataFrame
    lat: Floats
    lon: Floats


def in_threads(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, but working ahead while the caller reads and writes."""
    pending: deque[Future[U]] = deque()
    with ThreadPoolExecutor(_AHEAD) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
