"""Lines in as they arrive, and lines out at once or after a delay."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, NamedTuple, TextIO

from hawksbill.formats.tables.jsonlines import Record, parse_line

_LONGEST_LINE = 100_000


class Line(NamedTuple):
    number: int
    record: Record
    fault: str | None = None
    """Why it has no record."""


def arrivals(source: IO[Any]) -> Iterator[list[Line]]:
    """The lines that are not blank, as many as have arrived. It never waits for more than one."""
    read = getattr(source, "read1", source.readline)
    number, rest = 0, b""
    while True:
        chunk = read(_LONGEST_LINE)
        data = rest + (chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
        *lines, rest = (data if chunk else data + b"\n").split(b"\n")
        rest = rest[: _LONGEST_LINE + 1]  # of a line that is too long, only that fact is kept
        yield [_parsed(number + at, line) for at, line in enumerate(lines, 1) if line.strip()]
        number += len(lines)
        if not chunk:
            return


def _parsed(number: int, line: bytes) -> Line:
    if len(line) > _LONGEST_LINE:
        return Line(number, {}, f"it is over {_LONGEST_LINE:,} bytes.")
    if b"\0" in line:
        return Line(number, {}, "it is not UTF-8 text.")
    record = parse_line(line.decode(errors="replace").lstrip("\ufeff"))
    return Line(number, {}, record) if isinstance(record, str) else Line(number, record)


@contextmanager
def writer(sink: TextIO, delay_s: float | None) -> Iterator[Callable[[str], None]]:
    """Writes and flushes each text, so long after it came. The clock is this computer's, as a tag's may be wrong."""
    held: SimpleQueue[tuple[float, str] | None] = SimpleQueue()
    failures: list[OSError] = []

    def write(text: str) -> None:
        sink.write(text)
        sink.flush()

    def release() -> None:
        try:
            for due, text in iter(held.get, None):
                while (left_s := due - time.monotonic()) > 0:
                    time.sleep(min(left_s, 60))
                write(text)
        except OSError as error:
            failures.append(error)

    def hold(text: str) -> None:
        if failures:
            raise failures[0]
        held.put((time.monotonic() + (delay_s or 0), text))

    if delay_s is None:
        yield write
        return
    (thread := Thread(target=release, daemon=True)).start()
    yield hold
    held.put(None)
    thread.join()
    if failures:
        raise failures[0]
