"""Tracks whose times give their points away.

Along a straight stretch at one speed, position is a line in time, and the draws of all the places that it
crosses average out. Such a track loses its fine times. The thresholds are argued in docs/columns.md.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Ints, Mask, Words, stable_order
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.sphere import MEAN_RADIUS_M, apart_m, length, to_space
from hawksbill.formats.cells import as_text
from hawksbill.release.blurring import Blur, Unit
from hawksbill.release.pipeline import Batch
from hawksbill.release.settings import Setting, radius_m
from hawksbill.release.treatments import Decision, Treatment

FEWEST_DRAWS = 48
MOST_OFF_LINE = 0.4  # radii
_PLACE = 1.57  # the radii that a straight line runs in each place, on average
_STRIDE = 12  # rows between the points at which a stretch may start or end
_MOST_KINK = 2.0  # radii
_SAMPLES = 49  # rows by which a stretch is judged
_STRETCHES_AT_ONCE = 2000
_ROWS_AT_ONCE = 1_000_000
_DRAWS_IN_UNIT = 8
_UNITS_S: dict[Unit, int] = {"day": 86_400, "month": 28 * 86_400}

_WHERE = "on tracks that run straight at one speed"
STEADY_TIMES: dict[Unit | None, Decision] = {
    "day": Decision(Treatment.KEEP, f"cut to the day {_WHERE}"),
    "month": Decision(Treatment.KEEP, f"cut to the month {_WHERE}"),
    None: Decision(Treatment.KEEP, f"blank {_WHERE}"),
}


@dataclass(frozen=True)
class SteadyCut:
    """What the rows of steady tracks lose."""

    tracks: list[int] | None
    """None for every row, in a table that is joined to one with a steady track."""
    dwell_s: float
    blurs: dict[str, Blur]

    def covers(self, tracks: Words) -> Mask:
        if self.tracks is None:
            return np.ones(len(tracks), np.bool_)
        return np.isin(tracks, np.array(self.tracks, np.uint64))


class SteadyWatch:
    """Looks along each individual's rows in time order, and along all rows, as from one ship or aircraft."""

    def __init__(self, individual: str | None, settings: Sequence[Setting]) -> None:
        self.individual = individual
        self._waiting = pl.DataFrame()
        self.found: dict[Setting, dict[int, float]] = {
            each: {} for each in settings if isinstance(each, Guarantee) and each.per == "place"
        }
        """For each setting, the steady tracks, each with the most seconds that it spends in a place."""

    def tracks(self, rows: pl.DataFrame) -> Words:
        """A number for each row's individual."""
        if self.individual is None:
            return np.zeros(len(rows), np.uint64)
        return as_text(rows[self.individual]).hash().to_numpy()

    def add(self, batch: Batch, tracks: Words, seconds: Floats | None) -> None:
        if seconds is None or not self.found:
            return
        rows = pl.DataFrame({"track": tracks, "seconds": seconds, "lat": batch.lat, "lon": batch.lon})
        usable = ~np.isnan(seconds + batch.lat)
        self._waiting = self._waiting.vstack(rows if usable.all() else rows.filter(usable))
        if len(self._waiting) > _ROWS_AT_ONCE:
            self.finish()

    def finish(self) -> None:
        """Judge the rows so far, and forget them."""
        waiting, self._waiting = self._waiting, pl.DataFrame()
        if len(waiting) <= FEWEST_DRAWS:
            return
        for order in self._orders(waiting):
            path = _Path(waiting, order)
            for setting in self.found:
                for rows, dwell_s in path.steady_stretches(radius_m(setting)):
                    self._note(setting, dict.fromkeys(waiting["track"].gather(rows).unique(), dwell_s))

    def _orders(self, rows: pl.DataFrame) -> Iterator[Ints]:
        since = rows["seconds"].to_numpy(writable=True)
        since -= since.min()
        by_time = stable_order(since.view(np.int64))  # positive floats sort as their bits do
        yield by_time
        if self.individual:
            yield by_time[stable_order(rows["track"].to_numpy().view(np.int64)[by_time])]

    def merge(self, other: SteadyWatch) -> None:
        for setting, tracks in other.found.items():
            self._note(setting, tracks)

    def _note(self, setting: Setting, tracks: dict[int, float]) -> None:
        found = self.found[setting]
        found |= {track: max(dwell_s, found.get(track, 0)) for track, dwell_s in tracks.items()}


def unit_for(dwell_s: float) -> Unit | None:
    """The finest unit in which a track that spends so long in a place gives enough draws to mix."""
    return next((unit for unit, unit_s in _UNITS_S.items() if unit_s >= _DRAWS_IN_UNIT * dwell_s), None)


def off_line_m(points: Floats, seconds: Floats) -> Floats:
    """For each run of points in space, their root mean square distance from the best straight, even track."""
    since = (seconds - seconds.mean(axis=-1, keepdims=True))[..., None]
    off = points - points.mean(axis=-2, keepdims=True)
    velocity = (since * off).sum(axis=-2, keepdims=True) / (since**2).sum(axis=-2, keepdims=True)
    off -= since * velocity
    up = points / MEAN_RADIUS_M
    off -= up * (off * up).sum(axis=-1, keepdims=True)  # the curve of the Earth is no detour
    return np.sqrt(np.mean(length(off) ** 2, axis=-1))


class _Path:
    """Rows in one order. Stretches of every length are screened by a few marks, and judged by more rows."""

    def __init__(self, rows: pl.DataFrame, order: Ints) -> None:
        self._rows, self._order = rows.drop("track"), order
        self._marks, self._clock = self._at(slice(None, None, _STRIDE))
        self._kinks_m = self._detours_m(slice(-2), slice(2, None), self._marks[1:-1], self._clock[1:-1])

    def steady_stretches(self, radius_m: float) -> Iterator[tuple[Ints, float]]:
        """The rows of some stretches, and the most seconds that any of them spends in a place."""
        smooth = np.concatenate([[0], np.cumsum(self._kinks_m <= _MOST_KINK * radius_m)])
        covered = np.zeros(len(self._marks), np.bool_)
        for marks in reversed(_spans(min(len(self._marks) - 1, 2 * int(smooth[-1])))):
            firsts = np.arange(0, len(self._marks) - marks, max(1, marks // 6))
            firsts = firsts[smooth[firsts + marks - 1] - smooth[firsts] >= 0.75 * (marks - 1)]
            firsts = firsts[self._could_be_steady(firsts, firsts + marks, radius_m)]
            firsts = firsts[~(covered[firsts] & covered[firsts + marks])]
            for start in range(0, len(firsts), _STRETCHES_AT_ONCE):
                steady, dwell_s = self._judged(firsts[start : start + _STRETCHES_AT_ONCE], marks, radius_m)
                legs = np.unique(steady[:, None] + np.arange(marks))
                covered[legs] = covered[legs + 1] = True
                if len(legs):
                    yield self._rows_along(legs, radius_m), float(dwell_s.max())

    def _rows_along(self, legs: Ints, radius_m: float) -> Ints:
        """The rows on these legs and just beyond them. Those of other animals at the same time are elsewhere."""
        ends = np.setdiff1d(legs, np.intersect1d(legs - 1, legs + 1))
        leg = np.concatenate([legs, ends, ends]).repeat(_STRIDE)
        steps = np.concatenate([legs, ends - 1, ends + 1])[:, None] * _STRIDE + np.arange(_STRIDE)
        steps = steps.ravel().clip(0, len(self._order) - 1)
        return self._order[steps[self._detours_m(leg, leg + 1, *self._at(steps)) <= _MOST_KINK * radius_m]]

    def _detours_m(self, first: Ints | slice, last: Ints | slice, points: Floats, seconds: Floats) -> Floats:
        """How far each point is from where an even track through two marks would be at its time."""
        share = (seconds - self._clock[first]) / np.maximum(self._clock[last] - self._clock[first], 1e-3)
        return apart_m(self._marks[first] + (self._marks[last] - self._marks[first]) * share[:, None], points)

    def _at(self, steps: Ints | slice) -> tuple[Floats, Floats]:
        rows = self._order[steps]
        seconds, lat, lon = (column.to_numpy().reshape(rows.shape) for column in self._rows[rows.ravel()])
        return to_space(lat, lon), seconds

    def _could_be_steady(self, firsts: Ints, lasts: Ints, radius_m: float) -> Mask:
        far = length(self._marks[lasts] - self._marks[firsts]) >= 0.9 * FEWEST_DRAWS * _PLACE * radius_m
        return far & (self._clock[lasts] > self._clock[firsts])

    def _judged(self, firsts: Ints, marks: int, radius_m: float) -> tuple[Ints, Floats]:
        """Those that are steady, and the seconds that each takes for a draw."""
        steps = np.linspace(0, marks * _STRIDE, _SAMPLES).astype(np.int64)
        points, seconds = self._at(firsts[:, None] * _STRIDE + steps)
        span_s = seconds[:, -1] - seconds[:, 0]
        places = length(points[:, -1] - points[:, 0]) / (_PLACE * radius_m)
        # A step crosses so many places, but gives no more draws than it has rows.
        draws = (np.diff(seconds) * (places / span_s)[:, None]).clip(0, np.diff(steps)).sum(axis=1)
        steady = (draws >= FEWEST_DRAWS) & (off_line_m(points, seconds) <= MOST_OFF_LINE * radius_m)
        return firsts[steady], span_s[steady] / draws[steady]


def _spans(most: int) -> list[int]:
    """The lengths to try, in marks, each about a fifth more than the last."""
    spans, span = [], FEWEST_DRAWS // _STRIDE
    while span <= most:
        spans.append(span)
        span += max(1, span // 5)
    return spans
