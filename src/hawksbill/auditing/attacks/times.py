"""Attacks through the times of records."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints, sample
from hawksbill.core.sphere import apart_m, length
from hawksbill.release.steady import off_line_m

_WINDOWS = (3, 9, 27, 81, 243)
_MOST_ROWS = 200_000
_FEWEST_TO_PROVE = 27  # a window of no more is quiet enough by chance too often
_SAME_OUTING_S = 3600


def moving_means(
    scene: Scene, rows: Ints, series: Ints, clock: Floats, columns: tuple[str, ...]
) -> Iterator[Guesses]:
    """Means over successive published points of one series, in windows that do not overlap.

    Each is a guess at the record nearest to the window's mean time, as a straight line through it would give.
    """
    clock = np.cumsum(np.diff(clock, prepend=clock[0]).clip(min=0) + 1e-3)  # rising from series to series
    starts = np.flatnonzero((np.diff(scene.draw[rows], prepend=-1) != 0) | (np.diff(series, prepend=-1) != 0))
    visits = (starts + np.append(starts[1:], len(rows)) - 1) // 2
    for window in _WINDOWS:
        first = np.arange(0, len(visits) - window + 1, window)
        first = first[series[visits[first]] == series[visits[first + window - 1]]]
        members = visits[first[sample(len(first), _MOST_ROWS // window), None] + np.arange(window)]
        at = scene.seen[rows[members]].mean(axis=1)
        sought = rows[np.searchsorted((clock[1:] + clock[:-1]) / 2, clock[members].mean(axis=1))]
        proven = (apart_m(at, scene.true[sought]) <= NEAR * scene.radius_m) & (window > _FEWEST_TO_PROVE)
        for index in np.flatnonzero(proven):
            proven[index] = _steady(scene, rows[members[index]], clock[members[index]])
        yield Guesses(at, scene.true[sought], scene.draw[sought], columns, proven)


def _steady(scene: Scene, rows: Ints, clock: Floats) -> bool:
    """Whether the track is so even here, and its draws so many, that fresh noise would give it away too."""
    shares = np.unique(scene.draw[rows], return_counts=True)[1] / len(rows)
    variance = np.mean(length(scene.seen[rows] - scene.true[rows]) ** 2) * (shares @ shares)
    return bool(variance + off_line_m(scene.true[rows], clock) ** 2 <= (NEAR * scene.radius_m) ** 2)


def _smoothing(scene: Scene) -> Iterator[Guesses]:
    if scene.published.time and len(rows := scene.in_time_order):
        columns, seconds = scene.published.time
        yield from moving_means(scene, rows, scene.individual[rows], seconds[scene.rows[rows]], columns)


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
    proven = (span_s > 0) & (span_s <= _SAME_OUTING_S) & (length(way) <= 4 * scene.radius_m)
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
