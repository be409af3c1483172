"""Batches of rows with their true points, and work on them across threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from typing import TypeVar

import polars as pl

from hawksbill.core.arrays import Floats, Mask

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
    start: int = 0  # how many of the table's rows come before


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


def in_threads(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, but working ahead while the caller reads and writes."""
    with ThreadPoolExecutor(_AHEAD) as pool:
        yield from in_order(pool.submit, work, items, ahead=_AHEAD)


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, the next ones being made on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = in_order(pool.submit, lambda _: next(items, None), repeat(None), ahead=_AHEAD)
        while (item := next(coming)) is not None:
            yield item


def in_order(
    submit: Callable[..., Future[U]], work: Callable[[T], U], items: Iterable[T], *, ahead: int
) -> Iterator[U]:
    pending: deque[Future[U]] = deque()
    for item in items:
        pending.append(submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def blanked(column: pl.Series, cells: Mask) -> pl.Series:
    """The column, of any type, with those cells null."""
    if not cells.any():
        return column
    return pl.select(pl.when(pl.Series(~cells)).then(column)).to_series().alias(column.name)
