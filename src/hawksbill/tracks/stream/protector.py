"""Protecting lines that have the same fields together, which is much quicker than one at a time."""

import json
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerPlace
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.locate import Layout, Position, find_individual, find_position
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.tables.jsonlines import WRITTEN_POINT, Record
from hawksbill.release import stamps
from hawksbill.release.guard import truth_of
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.treatments import Choices, Decision
from hawksbill.tracks.columns import passing, treated
from hawksbill.tracks.stream.lines import Line
from hawksbill.tracks.stream.predictive import Predictive

type Outcome = list[Record] | str
"""The published lines, or why one was dropped."""

OVER_BUDGET = "this individual's budget is spent."
_UNREADABLE = "its coordinates are blank, unreadable or out of range."
_LINE = "the line"
_MOST_PLANS = 256


class _Plan(NamedTuple):
    """How to treat lines with one set of fields."""

    position: Position
    individual: str | None
    passing: dict[str, Decision]
    uncertainty: list[str]

    @property
    def needed(self) -> set[str]:
        named = {*self.position.sources, *self.passing, *self.uncertainty}
        return named | {self.individual} if self.individual else named


class _Fixes(NamedTuple):
    """Lines that could be read: their true points, and all else as it will be published."""

    position: Position
    lat: Floats
    lon: Floats
    individual: str  # of the first line
    fields: dict[str, list[Any]]


class Protector:
    def __init__(
        self,
        guarantee: Guarantee,
        key: Key,
        *,
        predictive: Predictive | None,
        layout: Layout,
        choices: Choices,
        individual: str | None,
    ) -> None:
        self._layout, self._choices, self._individual = layout, choices, individual
        self._predictive, self._per_place = predictive, PerPlace(guarantee, key)
        self._uncertainty_m = (predictive or guarantee).uncertainty_m
        setting = f"predictive {guarantee.setting}" if predictive else guarantee.setting
        self._pseudonym = Pseudonyms(key, setting)
        self._plans: dict[tuple[str, ...], _Plan] = {}

    def __call__(self, lines: list[Line]) -> Iterator[tuple[list[Line], Outcome]]:
        """Runs of the lines, in order, each with what became of it. They are halved until each bad one is alone."""
        names = tuple(lines[0].record)
        fixes: _Fixes | str = lines[0].fault or _UNREADABLE
        # A budget is spent fix by fix, and new fields are judged by their first line alone.
        if not lines[0].fault and (len(lines) == 1 or (not self._predictive and names in self._plans)):
            try:
                fixes = self._read(names, [line.record for line in lines])
            except InputError as error:
                fixes = _cause(error, names)
        if isinstance(fixes, _Fixes):
            yield lines, self._published(lines, fixes)
        elif len(lines) == 1:
            yield lines, fixes
        else:
            yield from self(lines[: len(lines) // 2])
            yield from self(lines[len(lines) // 2 :])

    @without_values
    def _read(self, names: tuple[str, ...], records: list[Record]) -> _Fixes | str:
        plan = self._plans.get(names) or self._plan(_as_rows(records, names))
        rows = _as_rows(records, plan.needed)
        lat, lon, _ = plan.position.read(rows, 0, blank_bad=True)
        if np.isnan(lat).any():
            return _UNREADABLE
        if len(self._plans) < _MOST_PLANS:
            self._plans[names] = plan
        truth, fields = truth_of(plan.position, rows, lat, lon), {}
        for name, decision in plan.passing.items():
            texts = treated(rows[name], decision, self._pseudonym, truth)
            cells = zip(records, texts.to_list(), (texts == rows[name]).to_list(), strict=True)
            fields[name] = [record[name] if unchanged else text for record, text, unchanged in cells]
        own_m = stamps.own_uncertainty_m(rows, plan.uncertainty)
        own_m = stamps.without_latitude(own_m, unless=np.zeros(len(rows), np.bool_))
        fields[stamps.UNCERTAINTY] = (own_m.astype(int) + self._uncertainty_m).tolist()
        individual = (rows[plan.individual][0] or "").strip() if plan.individual else ""
        return _Fixes(plan.position, lat, lon, individual, fields)

    def _plan(self, rows: pl.DataFrame) -> _Plan:
        names = rows.columns
        who = (
            find_individual(names)
            if self._individual is None
            else named_column(self._individual, names, where="for --individual, it")
        )
        position = find_position(FrameTable(_LINE, rows), rows, self._layout)
        position = replace(position, zero_is_blank=True)  # as a receiver says until it has a fix
        decided = passing(position, kept=self._choices.kept(names), individual=who)
        return _Plan(position, who, decided, stamps.uncertainty_columns(names))

    def _published(self, lines: list[Line], fixes: _Fixes) -> Outcome:
        if self._predictive:
            point = self._predictive.point(float(fixes.lat[0]), float(fixes.lon[0]), fixes.individual)
            if point is None:
                return OVER_BUDGET
            lat, lon = np.array(point)[:, None]
        else:
            lat, lon = self._per_place(fixes.lat, fixes.lon)
        fields = fixes.fields | {
            column.name: _as_given(column, lines) for column in fixes.position.write(lat, lon)
        }
        fields = {name: fields[name] for name in (*lines[0].record, *fields) if name in fields}
        return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def _as_given(points: pl.Series, lines: list[Line]) -> list[Any]:
    if points.dtype != pl.String or not points.str.contains(WRITTEN_POINT).all():
        return points.to_list()
    cells = zip(points, lines, strict=True)
    return [text if isinstance(line.record[points.name], str) else json.loads(text) for text, line in cells]


def _cause(error: InputError, names: Collection[str]) -> str:
    """An error can quote the name of a field, and a stray name could be a coordinate."""
    numbers = re.findall(r"\d{3,}", " ".join(names))
    message = str(error).removeprefix(f"{_LINE}: ")
    return _UNREADABLE if any(number in message for number in numbers) else message


def _as_rows(records: list[Record], names: Collection[str]) -> pl.DataFrame:
    return pl.DataFrame(
        [pl.Series(name, [_cell(each[name]) for each in records], pl.String) for name in names]
    )


def _cell(value: Any) -> str | None:
    """A value as text. A number too large to hold is a blank."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if math.isfinite(value) else None
    return value if value is None or isinstance(value, str) else json.dumps(value)
