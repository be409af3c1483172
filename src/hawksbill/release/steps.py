"""Columns that give the steps of a track, under any header.

Lengths and bearings rebuild a track's shape, and the draws of all the places that it crosses then average out.
"""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hawksbill.core.arrays import Floats, Ints, Words
from hawksbill.core.sphere import METRES_PER_DEGREE, wrap
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.release.names import Meaning, Role, meaning_of
from hawksbill.release.patterns import quantities
from hawksbill.release.pipeline import Batch

type Vectors = NDArray[np.complex128]
"""East, plus i times north."""

FEWEST_STEPS = 20
_LEADING_ROWS = 30_000  # of a batch
_MOST_STEPS = 600
_MOST_CLASSES = 16
_FEWEST_CHANGES = 0.2  # from row to row. What changes less belongs to an individual or a season.
_NEVER = (Meaning(Role.TIME, sure=True), Meaning(Role.TAXON, sure=True))


class Aspect(NamedTuple):
    """Something that a column could say of the step that leaves its row, or of one `shift` steps on."""

    name: str
    shift: int


ASPECTS = [
    *(Aspect(name, shift) for name in ("length", "speed", "wait") for shift in (-1, 0)),
    *(Aspect(name, shift) for name in ("bearing", "east", "north") for shift in (-1, 0)),
    *(Aspect(name, shift) for name in ("turn", "straightness") for shift in (-1, 0, 1)),
]
_SPEED, _WAIT = (np.array([aspect.name == name for aspect in ASPECTS]) for name in ("speed", "wait"))


class Track:
    """Points in order. The few jumps from one individual to the next count as steps, and blur little."""

    def __init__(self, lat: Floats, lon: Floats, seconds: Floats) -> None:
        east = wrap(np.diff(lon, append=lon[-1:])) * np.cos(np.radians(lat))
        north = np.diff(lat, append=lat[-1:])
        self.steps: Vectors = (east + 1j * north).astype(np.complex128) * METRES_PER_DEGREE
        self.taken_s = np.abs(np.diff(seconds, append=seconds[-1:])) + 1

    def aspects(self, rows: Ints) -> Floats:
        """The real and then the imaginary part of each of ASPECTS, as columns, scaled to a variance of 1."""
        near = (rows + np.arange(-2, 2)[:, None]) % len(self.steps)
        metres, bearings = np.abs(self.steps[near]), np.sign(self.steps[near])
        turns = bearings[1:] * bearings[:-1].conj()
        # Logs and ranks, so that long steps do not drown the rest. No ranks tie.
        scaled = (bearings * np.log1p(metres))[1:3]
        jitter = np.random.default_rng(0).random(len(rows)) * 1e-3
        metres, taken_s = metres + jitter, self.taken_s[near]
        sizes = np.array([metres, metres / taken_s, taken_s + jitter])[:, 1:3].argsort().argsort()
        aspects = np.vstack([*sizes, bearings[1:3], scaled.real, scaled.imag, turns, turns.real])
        aspects -= aspects.mean(axis=1, keepdims=True)
        aspects /= np.linalg.norm(aspects, axis=1, keepdims=True) + 1e-3
        return np.vstack([aspects.real, aspects.imag]).T.copy()


def told(values: Floats, aspects: Floats) -> Floats:
    """For each of ASPECTS, the share of its variance that the values explain."""
    classes = classes_of(values, min(_MOST_CLASSES, max(4, len(values) // 6)))
    if np.mean(np.diff(classes) != 0) < _FEWEST_CHANGES:
        return np.zeros(len(ASPECTS))
    members = classes == np.arange(classes.max() + 1)[:, None]
    explained = ((members @ aspects) ** 2 / members.sum(axis=1)[:, None]).sum(axis=0)
    shares: Floats = explained.reshape(2, -1).sum(axis=0)
    # Uneven waits between fixes explain much of the speed, but say nothing of the ground.
    shares[_SPEED] *= shares[_SPEED] > shares[_WAIT]
    shares[_WAIT] = 0
    return shares


def values_of(text: pl.Series) -> Floats:
    """Its numbers, or else the cells' places in the alphabet."""
    return np.nan_to_num(_values_or_nan(text))


def _values_or_nan(text: pl.Series) -> Floats:
    numbers = quantities(text)
    if (count := np.isfinite(numbers).sum()) * 2 > len(text):
        return numbers
    missing = is_missing(text)
    if max(count, as_numbers(text).count()) * 2 > (~missing).sum():
        return numbers
    return np.where(missing.to_numpy(), np.nan, text.rank("dense").cast(pl.Float64).to_numpy())


def classes_of(values: Floats, most: int) -> Ints:
    """Runs of neighbouring values, numbered from 0."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(counts) <= most:
        return index
    return np.unique((np.cumsum(counts) - counts) * most // len(values), return_inverse=True)[1][index]


class StepWatch:
    """Tests each column in the first batch that fills it, in the file's order and along each individual's times."""

    def __init__(self, columns: Collection[str]) -> None:
        self._untested = [name for name in columns if meaning_of(name) not in _NEVER]
        self.found: set[str] = set()

    def add(self, batch: Batch, tracks: Words, seconds: Floats | None) -> None:
        rows = batch.rows.head(_LEADING_ROWS)
        columns = [rows[name] for name in self._untested if rows[name].count() >= FEWEST_STEPS]
        located = np.flatnonzero(~np.isnan(batch.lat[:_LEADING_ROWS]))
        if not columns or len(located) < FEWEST_STEPS:
            return
        seconds = np.zeros(len(rows)) if seconds is None else np.nan_to_num(seconds[:_LEADING_ROWS])
        by_time = located[np.lexsort([seconds[located], tracks[located]])]
        for order in [located] if np.array_equal(located, by_time) else [located, by_time]:
            self._test(columns, order, Track(batch.lat[order], batch.lon[order], seconds[order]))
        self._untested = [name for name in self._untested if rows[name].count() < FEWEST_STEPS]

    def _test(self, columns: list[pl.Series], order: Ints, track: Track) -> None:
        aspects = cache(lambda picks: track.aspects(np.frombuffer(picks, np.int64)))  # most share their rows
        for column in columns:
            filled = np.flatnonzero(column.is_not_null().to_numpy()[order])
            picks = filled[:: 1 + len(filled) // _MOST_STEPS]
            values = _values_or_nan(as_text(column.gather(order[picks])))
            present = ~np.isnan(values)
            if present.sum() >= FEWEST_STEPS:
                shares = told(values[present], aspects(picks[present].tobytes()))
                if shares.max() > _limit(column.name):
                    self.found.add(column.name)


def _limit(header: str) -> float:
    """Two classes, such as first and later visits to a site, explain at most 0.75 of a rank."""
    return 0.85 if meaning_of(header).sure else 0.77
