"""The shape of every attack: a scene in, and guesses out."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hawksbill.auditing import space
from hawksbill.auditing.result import NEAR, Spots
from hawksbill.core.arrays import Floats, Ints, Mask, sample
from hawksbill.core.sphere import length, to_space
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.locate import LocatedTable, TimeColumns
from hawksbill.release.clock import TimeOfDay, find_clock
from hawksbill.release.individuals import find_tracks

_SAMPLE_ROWS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """A table, true or published, with what is worked out about it once."""

    located: LocatedTable

    @property
    def name(self) -> str:
        return self.located.table.name

    @cached_property
    def points(self) -> Floats:
        return to_space(self.located.lat, self.located.lon)

    @cached_property
    def placed(self) -> Ints:
        """The rows that have a position."""
        return np.flatnonzero(~np.isnan(self.located.lat))

    @cached_property
    def same_point(self) -> Ints:
        return space.codes(self.located.lat, self.located.lon)

    @cached_property
    def others(self) -> list[str]:
        """The columns besides the coordinates."""
        position, handle = self.located.position, self.located.table.handle
        return [
            c for c in self.located.frame.columns if c not in (*position.columns, *position.parts, handle)
        ]

    @cached_property
    def some_rows(self) -> pl.DataFrame:
        return self.located.frame[np.sort(sample(len(self.points), _SAMPLE_ROWS))]

    @cached_property
    def _clock(self) -> TimeColumns | TimeOfDay | None:
        return find_clock(self.others, self.some_rows)

    @cached_property
    def time(self) -> tuple[tuple[str, ...], Floats] | None:
        """The columns of the time, and each row's time in seconds."""
        return (self._clock.columns, self._clock.seconds(self.located.frame)) if self._clock else None

    @cached_property
    def individual(self) -> Ints:
        """A number for each row's animal or observer, or 0 throughout."""
        name = find_tracks(self.others, self.located.frame, self.located.lat, self.located.lon, self._clock)
        return (
            space.codes(as_text(self.located.frame[name])) if name else np.zeros(len(self.points), np.int64)
        )

    @cached_property
    def in_time_order(self) -> Ints:
        """The rows with a position and a time, by individual and then by time."""
        if not self.time:
            return np.empty(0, np.int64)
        rows = self.placed[~np.isnan(self.time[1][self.placed])]
        keys = pl.DataFrame({"who": self.individual[rows], "when": self.time[1][rows], "row": rows})
        return keys.sort("who", "when", maintain_order=True)["row"].to_numpy()


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """A published table beside its truth. Attacks see `seen` and the published columns, and are scored on `true`.

    The arrays hold the masked rows that have a pair, in the published order.
    """

    truth: Sheet
    published: Sheet
    true_row: Ints
    """For every published row, its true one, or -1."""
    exact: Mask
    """For every published row, whether it is unmasked."""
    radius_m: float
    region: Any = None
    confined: bool = False
    """Whether the published points were moved into a public region."""
    earlier: Sequence[Scene] = field(default=())
    """Other releases of the same true table."""

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero((self.true_row >= 0) & ~self.exact)

    @cached_property
    def record(self) -> Ints:
        return self.true_row[self.rows]

    @cached_property
    def true(self) -> Floats:
        return self.truth.points[self.record]

    @cached_property
    def seen(self) -> Floats:
        return self.published.points[self.rows]

    @cached_property
    def true_spots(self) -> Spots:
        return Spots(self.truth.located.lat[self.record], self.truth.located.lon[self.record])

    @cached_property
    def seen_spots(self) -> Spots:
        return Spots(self.published.located.lat[self.rows], self.published.located.lon[self.rows])

    @cached_property
    def draw(self) -> Ints:
        """Rows at one published point rest on one draw of the noise."""
        return self.published.same_point[self.rows]

    @cached_property
    def distinct(self) -> Ints:
        """One row of each draw."""
        return space.one_of_each(self.draw)

    @cached_property
    def rows_of_draw(self) -> Ints:
        return np.bincount(self.draw)

    @cached_property
    def noise_m(self) -> float:
        """The median displacement. An attacker is taken to know the method, and so this."""
        some = sample(len(self.rows), _SAMPLE_ROWS)
        return max(float(np.median(length(self.seen[some] - self.true[some]))), 1.0)

    @cached_property
    def in_time_order(self) -> Ints:
        index = np.full(len(self.true_row), -1)
        index[self.rows] = np.arange(len(self.rows))
        ordered = index[self.published.in_time_order]
        return ordered[ordered >= 0]

    @cached_property
    def individual(self) -> Ints:
        return self.published.individual[self.rows]

    @property
    def line_limit_m(self) -> float:
        """How closely a column must fix one coordinate alone, to be a leak."""
        return NEAR * self.radius_m / math.sqrt(2)

    @property
    def position_columns(self) -> tuple[str, ...]:
        return self.published.located.position.columns

    def text(self, column: str, some: Ints | slice = slice(None)) -> pl.Series:
        return as_text(self.published.located.frame[column].gather(self.rows[some]))

    def filled(self, column: str, some: Ints) -> Ints:
        return some[~is_missing(self.text(column, some)).to_numpy()]


@dataclass(frozen=True, eq=False, repr=False)
class Guesses:
    """One form of an attack. The guesses rest on different records, and stand in no telling order."""

    at: Floats
    true: Floats
    draw: Ints
    """For each guess, the draw of the record that it is about."""
    columns: tuple[str, ...] = ()
    """What it used, besides the coordinates."""
    proven: Mask | None = None
    """The guesses whose closeness, if they are close, cannot be luck."""
    pooled: bool = True
    """Whether a guess draws on the published points of its neighbours."""
    judged: bool = True
    narrow: bool = False
    """Whether public knowledge confines the truth to a line, such as a beach."""
    leak: str | None = None
    """What is disclosed, if the attack itself can tell."""


class Attack(NamedTuple):
    name: str
    title: str
    explanation: str
    needs: str
    """What is lacking when it gives no guesses."""
    run: Callable[[Scene], Iterable[Guesses]]
    on_masked_rows: bool = True
    """Whether it works on the masked rows, and so needs some."""
