"""Columns that give each step of a track rebuild its shape, which then only needs laying over the published points."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import METRES_PER_DEGREE, to_space, wrap
from hawksbill.release.steps import ASPECTS, FEWEST_STEPS, Track, Vectors, classes_of, told, values_of

_MOST_STEPS = 3000
_STEPS_IN_CLASS = 30
_FAITHFUL = 0.7  # the share of an aspect that a column must explain
_WINDOWS = (100, 300, 1000, 3000)  # steps. A longer one has more draws, and its errors add up.


class _Clue(NamedTuple):
    strength: float
    column: str
    values: Floats
    """Of the cell that speaks of each step."""

    def read(self, true: Vectors | Floats) -> Vectors:
        """The attacker is taken to know the column's scale: a straight line within each run of values."""
        classes = classes_of(self.values, 1 + len(true) // _STEPS_IN_CLASS)

        def means(each: Vectors | Floats) -> Vectors:
            totals = np.zeros(classes.max() + 1, np.complex128)
            np.add.at(totals, classes, each)
            return (totals / np.bincount(classes))[classes]

        off = self.values - means(self.values)
        return means(true) + off * means(off * true) / (means(off * off) + 1e-12)


def _reckoning(scene: Scene) -> Iterator[Guesses]:
    """Along the individual with most rows."""
    rows = scene.in_time_order if scene.published.time else np.arange(len(scene.rows))
    who = scene.individual[rows]
    rows = rows[who == np.bincount(who, minlength=1).argmax()][:_MOST_STEPS]
    if len(rows) < FEWEST_STEPS:
        return
    seconds = scene.published.time[1][scene.rows[rows]] if scene.published.time else np.zeros(len(rows))
    track = Track(scene.true_spots.lat[rows], scene.true_spots.lon[rows], seconds)
    for steps, clues, turnable in _rebuilt(track, _clues(scene, rows, track)):
        for window in sorted({min(window, len(rows)) for window in _WINDOWS}):
            spans = [slice(start, start + window) for start in range(0, len(rows) - window + 1, window)]
            at, proven = zip(
                *(_laid(scene, rows[span], steps[span], turnable) for span in spans), strict=True
            )
            sought = rows[[span.start + window // 2 for span in spans]]
            columns = tuple(dict.fromkeys(clue.column for clue in clues))
            yield Guesses(np.array(at), scene.true[sought], scene.draw[sought], columns, np.array(proven))


def _clues(scene: Scene, rows: Ints, track: Track) -> dict[str, _Clue]:
    """The column that says most of each aspect."""
    clues: dict[str, _Clue] = {}
    aspects = track.aspects(np.arange(len(rows)))
    for column in scene.published.others:
        values = values_of(scene.text(column, rows))
        for (name, shift), strength in zip(ASPECTS, told(values, aspects), strict=True):
            if strength > (clues[name].strength if name in clues else _FAITHFUL):
                clues[name] = _Clue(strength, column, np.roll(values, shift))
    return clues


def _rebuilt(track: Track, clues: dict[str, _Clue]) -> Iterator[tuple[Vectors, list[_Clue], bool]]:
    """The steps, the clues that give them, and whether they leave the direction of the whole unknown."""
    true, bearings = track.steps, np.sign(track.steps)
    if (east := clues.get("east")) and (north := clues.get("north")):
        yield east.read(true.real) + 1j * north.read(true.imag), [east, north], False
    for name, unit in (("length", 1.0), ("speed", track.taken_s)):
        if not (size := clues.get(name)):
            continue
        metres = size.read(np.abs(true) / unit) * unit
        if bearing := clues.get("bearing"):
            yield metres * np.sign(bearing.read(bearings)), [size, bearing], False
        if turn := clues.get("turn"):
            turns = np.angle(turn.read(bearings * np.roll(bearings, 1).conj()))
            yield metres * np.exp(1j * turns.cumsum()), [size, turn], True


def _laid(scene: Scene, rows: Ints, steps: Vectors, turnable: bool) -> tuple[Floats, bool]:
    """A guess at the middle row, and whether other noise would have given as good a one."""
    middle = len(rows) // 2
    lat, lon = (axis[rows[middle]] for axis in scene.seen_spots)
    across = METRES_PER_DEGREE * np.cos(np.radians(lat))
    seen, true = (
        wrap(spots.lon[rows] - lon) * across + 1j * METRES_PER_DEGREE * (spots.lat[rows] - lat)
        for spots in (scene.seen_spots, scene.true_spots)
    )
    draws, index, counts = np.unique(scene.draw[rows], return_inverse=True, return_counts=True)
    weights = 1 / (counts[index] * len(draws))

    def over(points: Vectors) -> Vectors:
        shape = steps.cumsum() - steps
        shape -= weights @ shape
        return weights @ points + shape * (np.sign(weights @ (points * shape.conj())) if turnable else 1)

    guess = over(seen)[middle]
    at = to_space(lat + guess.imag / METRES_PER_DEGREE, lon + guess.real / across)
    expected = weights @ (np.abs(seen - true) ** 2 / len(draws) + np.abs(over(true) - true) ** 2)
    return at, bool(np.sqrt(expected) <= NEAR * scene.radius_m)


RECKONING = Attack(
    "reckoning",
    "Dead reckoning",
    "Someone rebuilds the shape of a track from columns such as speed and heading,"
    " and lays it over the published points.",
    "no columns give both the length and the direction of steps",
    _reckoning,
)
