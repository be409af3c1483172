"""Work on a stream of items across threads, in order and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat

_AHEAD = 2  # items in hand at once


def in_threads[T, U](work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, but working ahead while the caller reads and writes."""
    with ThreadPoolExecutor(_AHEAD) as pool:
        yield from in_order(pool.submit, work, items, ahead=_AHEAD)


def read_ahead[T](items: Iterator[T]) -> Iterator[T]:
    """The same items, the next ones being made on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = in_order(pool.submit, lambda _: next(items, None), repeat(None), ahead=_AHEAD)
        while (item := next(coming)) is not None:
            yield item


def in_order[U, T](
    submit: Callable[..., Future[U]], work: Callable[[T], U], items: Iterable[T], *, ahead: int
) -> Iterator[U]:
    pending: deque[Future[U]] = deque()
    for item in items:
        pending.append(submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
