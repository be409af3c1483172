"""Attacks through the times of records."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing import space
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Ints

_WINDOWS = (3, 9, 27, 81, 243)
_MOST_GUESSES = 20_000
_SAME_OUTING_S = 3600


def moving_means(scene: Scene, rows: Ints, series: Ints, columns: tuple[str, ...]) -> Iterator[Guesses]:
    """Means over successive published points of one series, in windows that do not overlap."""
    draw = scene.draw[rows]
    starts = np.flatnonzero((np.diff(draw, prepend=-1) != 0) | (np.diff(series, prepend=-1) != 0))
    middles = (starts + np.append(starts[1:], len(rows)) - 1) // 2
    rows, series = rows[middles], series[middles]
    totals = np.concatenate([np.zeros((1, 3)), np.cumsum(scene.seen[rows] - scene.seen[0], axis=0)])
    for window in _WINDOWS:
        first = np.arange(0, len(rows) - window + 1, window)
        first = first[series[first] == series[first + window - 1]]
        first = first[space.sample(len(first), _MOST_GUESSES)]
        at = scene.seen[0] + (totals[first + window] - totals[first]) / window
        middle = rows[first + window // 2]
        yield Guesses(at, scene.true[middle], scene.draw[middle], columns)


def _smoothing(scene: Scene) -> Iterator[Guesses]:
    if scene.published.time and len(rows := scene.in_time_order):
        yield from moving_means(scene, rows, scene.individual[rows], scene.published.time[0])


def _interpolation(scene: Scene) -> Iterator[Guesses]:
    published = scene.published
    if not scene.exact.any() or not published.time:
        return
    (columns, seconds), rows = published.time, published.in_time_order
    anchors = np.flatnonzero(scene.exact[rows])
    masked = np.flatnonzero(~scene.exact[rows] & (scene.true_row[rows] >= 0))
    if not len(anchors):
        return
    following = np.searchsorted(anchors, masked)
    sought = rows[masked]
    before, after = (rows[anchors[(following - back).clip(0, len(anchors) - 1)]] for back in (1, 0))
    who = published.individual
    before, after = (
        np.where(who[before] == who[sought], before, after),
        np.where(who[after] == who[sought], after, before),
    )
    linked = who[before] == who[sought]
    sought, before, after = sought[linked], before[linked], after[linked]
    span_s = seconds[after] - seconds[before]
    share = ((seconds[sought] - seconds[before]) / np.maximum(span_s, 1e-3)).clip(0, 1)
    way = published.points[after] - published.points[before]
    proven = (span_s > 0) & (span_s <= _SAME_OUTING_S) & (space.length(way) <= 4 * scene.radius_m)
    at = published.points[before] + way * share[:, None]
    yield Guesses(
        at, scene.truth.points[scene.true_row[sought]], published.same_point[sought], columns, proven
    )


SMOOTHING = Attack(
    "smoothing",
    "Smoothing along a track",
    "Someone puts each animal's records in time order, and draws a smooth line through them.",
    "no three published points are linked by time",
    _smoothing,
)
INTERPOLATION = Attack(
    "interpolation",
    "Interpolating from exact rows",
    "Someone places a hidden record between the exact records made just before and after it.",
    "no masked row is linked by time to an exact one",
    _interpolation,
)
