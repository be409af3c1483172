"""The finest time that a reader could put together for each row, whatever its columns are called."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.formats import notation
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.headers import words
from hawksbill.formats.locate import TimeColumns, find_time
from hawksbill.release.names import Role, meaning_of

_SAMPLE_ROWS = 1000
_DAY_S = 86_400
_HOURS = {"hour", "hours", "hr", "hora", "heure"}
_ELAPSED = {"time", "timestamp", "datetime", "seconds", "minutes"}


@dataclass(frozen=True)
class TimeOfDay:
    """A column that adds to the date, or stands alone."""

    date: TimeColumns | None
    column: str
    reader: TimeColumns | None = None
    """For a clock. Without one, the cells count units."""
    unit_s: float = 1

    @property
    def columns(self) -> tuple[str, ...]:
        return (*(self.date.columns if self.date else ()), self.column)

    def seconds(self, rows: pl.DataFrame) -> Floats:
        if self.reader:
            own = self.reader.seconds(_on_day_zero(rows[self.column]))
        else:
            own = as_numbers(rows[self.column]).to_numpy() * self.unit_s
            own = np.where(np.abs(own) < 1e12, own, np.nan)
        return self.date.seconds(rows) + np.nan_to_num(own) if self.date else own


def find_clock(columns: list[str], rows: pl.DataFrame) -> TimeColumns | TimeOfDay | None:
    """The table's time. Where headers give none, or only days, the values may give more."""
    date, head = find_time(columns, rows), rows.head(_SAMPLE_ROWS)
    days = date.seconds(head) if date else None
    if days is not None and 2 * np.sum(days % _DAY_S > 0) >= np.isfinite(days).sum():
        return date
    others = [name for name in columns if not (date and name in date.columns)]
    for name in sorted(others, key=lambda name: meaning_of(name).role != Role.TIME):
        text = as_text(head[name]).drop_nulls()
        if _mostly(text, notation.NUMBER):
            found = _counter(date, name)
        elif _mostly(text, notation.CLOCK):
            found = TimeOfDay(date, name, find_time([name], _on_day_zero(text), name=name))
        elif _mostly(text, notation.DATE) and (days is None or _is_finer(head, name, days)):
            return find_time([name], rows, name=name)
        else:
            continue
        if found and text.n_unique() > 1:
            return found
    return date


def _mostly(text: pl.Series, pattern: str) -> bool:
    matches = text.str.contains(pattern)
    return matches.any() and matches.sum() * 2 > (~is_missing(text)).sum()


def _is_finer(rows: pl.DataFrame, name: str, days: Floats) -> bool:
    """Whether the column gives times on those days. A stamp from another day is the record's own history."""
    time = find_time([name], rows, name=name)
    assert time
    seconds = time.seconds(rows)
    return bool(np.mean((seconds % _DAY_S > 0) & (np.abs(seconds - days) < 2 * _DAY_S)) > 0.5)


def _counter(date: TimeColumns | None, name: str) -> TimeOfDay | None:
    if meaning_of(name).role != Role.TIME:
        return None
    if _HOURS.intersection(words(name)):
        return TimeOfDay(date, name, unit_s=3600)
    return TimeOfDay(None, name) if date is None and _ELAPSED.intersection(words(name)) else None


def _on_day_zero(clocks: pl.Series) -> pl.DataFrame:
    return ("1970-01-01 " + as_text(clocks).str.strip_chars()).to_frame(clocks.name)
