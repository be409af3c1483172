"""Live fixes: JSON lines in, and protected JSON lines out."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Literal, TextIO

import numpy as np
import polars as pl

from hawksbill.core.guarantee import Guarantee
from hawksbill.core.mechanisms import PerPlace
from hawksbill.errors import CheckFailed, InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.locate import Layout, find_individual, find_position
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.tables.jsonlines import _parsed
from hawksbill.release import stamps
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.treatments import Choices
from hawksbill.store.keys import KeyLike, resolve_key
from hawksbill.tracks.columns import passing, treated, truth_of
from hawksbill.tracks.durations import seconds
from hawksbill.tracks.predictive import Predictive

LONGEST_LINE = 100_000


@dataclass
class Streamed:
    released: int = 0
    malformed: int = 0
    over_budget: int = 0
    withheld_fields: set[str] = field(default_factory=set, repr=False)

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"withheld_fields": len(self.withheld_fields)}  # a stray name could be a value

    def summary(self) -> str:
        return (
            f"Released: {self.released:,}. Dropped as malformed: {self.malformed:,}. "
            f"Over budget: {self.over_budget:,}. Fields withheld: {len(self.withheld_fields):,} (see --keep)."
        )


def stream(
    source: IO[Any],
    sink: TextIO,
    *,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    method: Literal["place", "predictive"] = "place",
    budget: float | None = None,
    dataset: str = "stream",
    delay: str | None = None,
    keep: str | Sequence[str] = (),
    individual: str | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    key: KeyLike = None,
    warn: Callable[[str], object] = lambda _: None,
) -> Streamed:
    """Protect each line of an open file as it arrives, and flush it to `sink`. `warn` hears of dropped lines.

    The options are those of `hawksbill stream`.
    """
    guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon)
    if method not in ("place", "predictive") or (method == "place" and budget is not None):
        raise InputError("--method is place, which spends no budget, or predictive with a --budget.")
    delay_s = None if delay is None else seconds(delay, "--delay")
    layout, choices = Layout(lat, lon, crs, hemisphere), Choices([keep] if isinstance(keep, str) else keep)
    secret, result = resolve_key(key), Streamed()
    predictive = None if method == "place" else Predictive(guarantee, secret, budget=budget, dataset=dataset)
    per_place = PerPlace(guarantee, secret)
    pseudonym = Pseudonyms(secret, f"predictive {guarantee.setting}" if predictive else guarantee.setting)

    @lru_cache(maxsize=256)
    def shape(names: tuple[str, ...]) -> list[Any]:
        """Holds the position and the passing fields of lines with these names, once one has been read."""
        return []

    @without_values
    def protected(line: str | bytes) -> dict[str, Any]:
        record = _record(line)
        row = pl.DataFrame([pl.Series(name, [_cell(value)], pl.String) for name, value in record.items()])
        who = find_individual(row.columns) if individual is None else named_column(individual, row.columns)
        known = shape(tuple(record))
        position = known[0] if known else find_position(FrameTable("the line", row), row, layout)
        true_lat, true_lon, _ = position.read(row, 0)
        if math.isnan(true_lat[0]):
            raise InputError("no position")
        if not known:
            known += [position, passing(position, kept=choices.kept(row.columns), individual=who)]
        truth, fields = truth_of(position, row, true_lat, true_lon), {}
        for name, decision in known[1].items():
            cell = treated(row[name], decision, pseudonym, truth)[0]
            fields[name] = record[name] if cell is not None and cell == row[name][0] else cell
        true = float(true_lat[0]), float(true_lon[0])
        owner = (row[who][0] or "").strip() if who else ""
        point = predictive.point(*true, owner) if predictive else per_place.point(*true)
        fields |= {column.name: column[0] for column in position.write(*np.array(point)[:, None])}
        own_m = stamps.own_uncertainty_m(row, stamps.uncertainty_columns(row.columns))[0]
        fields[stamps.UNCERTAINTY] = int(own_m) + (predictive or guarantee).uncertainty_m
        result.withheld_fields.update(record.keys() - fields.keys())
        return {name: fields[name] for name in dict.fromkeys([*record, *fields]) if name in fields}

    with _writer(sink, delay_s) as write:
        for number, line in _lines(source):
            try:
                write(json.dumps(protected(line)) + "\n")
                result.released += 1
            except CheckFailed as error:
                result.over_budget += 1
                warn(f"Line {number} was dropped: {error}")
            except InputError:  # its message could quote a name from the line
                result.malformed += 1
                warn(f"Line {number} was dropped: it is not one JSON object with readable coordinates.")
    return result


def _lines(source: IO[Any]) -> Iterator[tuple[int, str | bytes]]:
    """The numbered lines that are not blank. One that is too long is skipped in pieces, and comes out empty."""
    number = 0
    while line := source.readline(LONGEST_LINE):
        number, rest = number + 1, line
        while len(rest) == LONGEST_LINE and rest[-1:] not in ("\n", b"\n"):
            rest = source.readline(LONGEST_LINE)
        if line.strip():
            yield number, line if rest is line else ""


def _record(line: str | bytes) -> dict[str, Any]:
    record = _parsed((line if isinstance(line, str) else line.decode(errors="replace")).lstrip("\ufeff"))
    if isinstance(record, str) or not record:
        raise InputError("no object")
    return record


def _cell(value: Any) -> str | None:
    """A value as text. A number too large to hold is a blank."""
    if value is None or isinstance(value, str):
        return value
    return None if value in (math.inf, -math.inf) else json.dumps(value).removesuffix(".0")


@contextmanager
def _writer(sink: TextIO, delay_s: float | None) -> Iterator[Callable[[str], None]]:
    """Writes each line, so long after it came. The clock is this computer's, as a tag's may be wrong."""
    held: SimpleQueue[tuple[float, str] | None] = SimpleQueue()
    failures: list[OSError] = []

    def write(line: str) -> None:
        sink.write(line)
        sink.flush()

    def release() -> None:
        try:
            for due, line in iter(held.get, None):
                while (left_s := due - time.monotonic()) > 0:
                    time.sleep(min(left_s, 60))
                write(line)
        except OSError as error:
            failures.append(error)

    def hold(line: str) -> None:
        if failures:
            raise failures[0]
        held.put((time.monotonic() + (delay_s or 0), line))

    if delay_s is None:
        yield write
        return
    (thread := Thread(target=release, daemon=True)).start()
    yield hold
    held.put(None)
    thread.join()
    if failures:
        raise failures[0]
