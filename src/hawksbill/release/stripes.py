"""Values that repeat across the map, such as the last digits of an easting or the column of a map square.

Scattered points show no dependence between neighbours. But each value is then the phase of a wave over the
ground, so the waves of every length and direction are tried, where the points are densest.
"""

from typing import NamedTuple

import numpy as np

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import MEAN_RADIUS_M, ground_axes, length, to_space
from hawksbill.release.dependence import ranks

_PATCH = 100  # points
_TRIED_CENTRES = 8
_STEPS = 256  # of half a wave across the patch, along each axis
_TREND = 3  # steps, within which a wave does not repeat
_SURPRISE = 9  # by chance, a wave has t times the mean power once in e^t


class Stripes(NamedTuple):
    rows: Ints
    """The points that show them."""
    wave: Floats
    """Turns of phase for each metre in space."""
    phases: Floats
    """The turns at which each point's value puts it."""
    alone: bool
    """Whether this wave stands out from those like it. A trend or a few clusters fit many waves at once."""

    @property
    def period_m(self) -> float:
        return float(1 / length(self.wave))

    def off_m(self, points: Floats) -> Floats:
        """How far across the stripes each point is from the nearest one that has its value."""
        turns = points @ self.wave - self.phases
        return (turns - np.rint(turns)) * self.period_m


def find_stripes(values: Floats | Ints, lat: Floats, lon: Floats) -> Stripes | None:
    """The values need only be in order, so categories can be given by their place in the alphabet."""
    once = np.unique(lat + 1000 * np.pi * lon, return_index=True)[1]
    if len(once) <= _SURPRISE:
        return None
    points = to_space(lat[once], lon[once])
    patch = _densest(points)
    rows, points = once[patch], points[patch]
    turns = ranks(values[rows].astype(np.float64)) / len(rows)
    axes = ground_axes(points.mean(axis=0) + 1)  # points all round the globe can average to its centre
    flat = points @ axes.T
    flat -= flat.mean(axis=0)
    step = 0.5 / max(np.ptp(flat, axis=0).max(), 1e-9 * MEAN_RADIUS_M)
    sums = _sums(np.exp(2j * np.pi * turns), flat * step)
    power = sums.real**2 + sums.imag**2
    peak = np.unravel_index(power.argmax(), power.shape)
    steps = np.array(peak) - _STEPS
    longer = _within(power, abs(steps).max())
    needed = _SURPRISE + np.log(longer.size)
    if power[peak] <= needed * power.mean():
        return None
    around = _within(power, 2 * abs(steps).max())
    alone = power[peak] > max(2 * _within(power, _TREND).max(), needed * around.mean())
    wave = steps * step @ axes
    offset = np.angle(np.exp(2j * np.pi * (points @ wave - turns)).sum()) / (2 * np.pi)
    return Stripes(rows, wave, turns + offset, bool(alone))


def _densest(points: Floats) -> Ints:
    centres = points[:: 1 + len(points) // _TRIED_CENTRES]
    nearness, count = centres @ points.T, min(_PATCH, len(points))
    edges = np.partition(nearness, -count)[:, -count]
    return np.argpartition(nearness[edges.argmax()], -count)[-count:]


def _sums(phasors: np.ndarray, turns: Floats) -> np.ndarray:
    """How well each wave fits. A wave is a product of one along each axis, so all are one matrix product."""
    first, second = (_harmonics(axis) for axis in turns.T)
    return (first * (phasors - phasors.mean()).astype(np.complex64)) @ second.T


def _harmonics(turns: Floats) -> np.ndarray:
    angles = np.outer(
        np.arange(-_STEPS, _STEPS + 1, dtype=np.float32), (-2 * np.pi * turns).astype(np.float32)
    )
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).view(np.complex64)[..., 0]


def _within(power: Floats, steps: int) -> Floats:
    box = slice(max(_STEPS - steps, 0), _STEPS + steps + 1)
    return power[box, box]
