"""Live fixes: JSON lines in, and protected JSON lines out."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Literal, NamedTuple, TextIO

import numpy as np
import polars as pl

from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerPlace
from hawksbill.errors import CheckFailed, InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.locate import Layout, Position, find_individual, find_position
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.tables.jsonlines import Record, parse_line
from hawksbill.release import stamps
from hawksbill.release.guard import truth_of
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.treatments import Choices
from hawksbill.store.keys import KeyLike, resolve_key
from hawksbill.tracks.columns import passing, treated
from hawksbill.tracks.durations import seconds
from hawksbill.tracks.predictive import Predictive

LONGEST_LINE = 100_000
_MOST_LAYOUTS = 256


class _Line(NamedTuple):
    number: int
    record: Record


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
    layout, choices = Layout(lat, lon, crs, hemisphere), Choices.of(keep)
    secret, result = resolve_key(key), Streamed()
    predictive = None if method == "place" else Predictive(guarantee, secret, budget=budget, dataset=dataset)
    protector = _Protector(guarantee, secret, predictive, layout, choices, individual)
    with _writer(sink, delay_s) as write:
        for arrived in _arrivals(source):
            for _, alike in groupby(arrived, key=lambda line: tuple(line.record)):
                lines = list(alike)
                for line, fields in zip(lines, protector([line.record for line in lines]), strict=True):
                    if isinstance(fields, CheckFailed):
                        result.over_budget += 1
                        warn(f"Line {line.number} was dropped: {fields}")
                    elif fields is None:
                        result.malformed += 1
                        warn(
                            f"Line {line.number} was dropped: it is not one JSON object with readable coordinates."
                        )
                    else:
                        write(json.dumps(fields) + "\n")
                        result.released += 1
                        result.withheld_fields.update(line.record.keys() - fields.keys())
    return result


class _Protector:
    """Protects records that have the same fields together, which is much quicker than one at a time."""

    def __init__(
        self,
        guarantee: Guarantee,
        key: Key,
        predictive: Predictive | None,
        layout: Layout,
        choices: Choices,
        individual: str | None,
    ) -> None:
        self._layout, self._choices, self._individual = layout, choices, individual
        self._predictive, self._per_place = predictive, PerPlace(guarantee, key)
        self._uncertainty_m = (predictive or guarantee).uncertainty_m
        self._pseudonym = Pseudonyms(
            key, f"predictive {guarantee.setting}" if predictive else guarantee.setting
        )
        self._positions: dict[tuple[str, ...], Position] = {}

    def __call__(self, records: list[Record]) -> Iterator[Record | CheckFailed | None]:
        """For each record its published fields, the refusal of a spent budget, or None if it is malformed."""
        # A budget is spent fix by fix, and a new layout is judged by its first line alone.
        if len(records) == 1 or (not self._predictive and tuple(records[0]) in self._positions):
            try:
                yield from self._protect(records)
                return
            except (CheckFailed, InputError) as error:  # an InputError could quote a name from the line
                if len(records) == 1:
                    yield error if isinstance(error, CheckFailed) else None
                    return
        yield from self(records[: len(records) // 2])
        yield from self(records[len(records) // 2 :])

    @without_values
    def _protect(self, records: list[Record]) -> list[Record]:
        names = tuple(records[0])
        rows = pl.DataFrame(
            [pl.Series(name, [_cell(each[name]) for each in records], pl.String) for name in names]
        )
        who = find_individual(names) if self._individual is None else named_column(self._individual, names)
        position = self._positions.get(names) or find_position(
            FrameTable("the line", rows), rows, self._layout
        )
        lat, lon, _ = position.read(rows, 0)
        if np.isnan(lat).any():
            raise InputError("no position")
        if len(self._positions) < _MOST_LAYOUTS:
            self._positions[names] = position
        truth, columns = truth_of(position, rows, lat, lon), {}
        for name, decision in passing(position, kept=self._choices.kept(names), individual=who).items():
            cells = zip(
                records, rows[name], treated(rows[name], decision, self._pseudonym, truth), strict=True
            )
            columns[name] = [
                each[name] if new is not None and new == old else new for each, old, new in cells
            ]
        if self._predictive:
            owner = (rows[who][0] or "").strip() if who else ""
            lat, lon = np.array(self._predictive.point(float(lat[0]), float(lon[0]), owner))[:, None]
        else:
            lat, lon = self._per_place(lat, lon)
        columns |= {column.name: column.to_list() for column in position.write(lat, lon)}
        own_m = stamps.own_uncertainty_m(rows, stamps.uncertainty_columns(names))
        columns[stamps.UNCERTAINTY] = (own_m.astype(int) + self._uncertainty_m).tolist()
        order = [name for name in dict.fromkeys([*names, *columns]) if name in columns]
        return [{name: columns[name][at] for name in order} for at in range(len(records))]


def _arrivals(source: IO[Any]) -> Iterator[list[_Line]]:
    """The lines that are not blank, as many as have arrived. It never waits for more than one."""
    read = getattr(source, "read1", source.readline)
    number, rest = 0, b""
    while True:
        chunk = read(LONGEST_LINE)
        data = rest + (chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
        *lines, rest = (data if chunk else data + b"\n").split(b"\n")
        rest = rest[: LONGEST_LINE + 1]  # of a line that is too long, only that fact is kept
        yield [_Line(number + at, _record(line)) for at, line in enumerate(lines, 1) if line.strip()]
        number += len(lines)
        if not chunk:
            return


def _record(line: bytes) -> Record:
    """Empty, if the line is not one JSON object."""
    record = parse_line(line.decode(errors="replace").lstrip("\ufeff")) if len(line) <= LONGEST_LINE else {}
    return {} if isinstance(record, str) else record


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
