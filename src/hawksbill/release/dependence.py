"""Whether values, or the order of rows, tell anything about position."""

import math

import numpy as np

from hawksbill.core.arrays import Floats, Ints, stable_order
from hawksbill.core.sphere import to_space


def correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    spread = math.sqrt(float((first * first).sum() * (second * second).sum()))
    return float((first * second).sum() / spread) if spread else 0.0


def ranks(values: Floats) -> Floats:
    """From 1. Equal values share their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[index]


def copy_strength(values: Floats, lat: Floats, lon: Floats) -> float:
    """Near 1 where values are a coordinate on another scale, or its minutes or seconds."""
    parts = [np.abs(axis) * scale % 1 for axis in (lat, lon) for scale in (1, 60)]
    return max(abs(correlation(values, part)) for part in (lat, lon, *parts))


def distance_strength(values: Floats, lat: Floats, lon: Floats) -> float:
    """Near 1 where values are the distance from one point, whose square is linear in a position in space.

    Ranks are compared, or a few sites with animals of very different sizes would fit too.
    """
    space = to_space(lat, lon)
    space -= space.mean(axis=0)
    squares = (values / np.abs(values).max()) ** 2
    weights = np.linalg.lstsq(space, squares - squares.mean())[0]
    return correlation(ranks(squares), ranks((space * weights).sum(axis=1)))


def number_dependence(values: Floats, lat: Floats, lon: Floats) -> float:
    """The strongest rank correlation with latitude, with longitude, or with the value at a nearby point."""
    value_ranks, axes = ranks(values), (ranks(lat), ranks(lon))
    along = value_ranks[_neighbour_order(*axes)]
    trends = (abs(correlation(value_ranks, axis)) for axis in axes)
    return max(correlation(along[:-1], along[1:]), *trends)


def category_dependence(codes: Ints, lat: Floats, lon: Floats) -> float:
    """How much more often than by chance nearby points share a category (Cohen's kappa).

    One category that clearly keeps to one area counts as fully as all of them doing so.
    """
    along = codes[_neighbour_order(ranks(lat), ranks(lon))]
    counts = np.bincount(along)
    shares = counts / len(along)
    repeats = np.bincount(along[1:][along[1:] == along[:-1]], minlength=len(counts))
    expected = (counts - 1) * shares
    clustered = repeats - expected > 5 * np.sqrt(expected) + 1
    each = (repeats - expected)[clustered] / ((counts - 1) - expected)[clustered]
    overall = (repeats.sum() - expected.sum()) / (len(along) - 1 - expected.sum())
    return float(max([overall, *each]))


def limit(count: int, *, likely: bool = False) -> float:
    """The most dependence that passes: what chance gives in so many values, within bounds.

    It takes more against a column whose header is `likely` harmless.
    """
    least, most = (0.5, 0.8) if likely else (0.08, 0.5)
    return min(max(4 / math.sqrt(count), least), most)


def order_follows_position(lat: Floats, lon: Floats) -> bool:
    """Whether consecutive points run in one direction, or lie close, more than in a shuffled list."""
    return any(_runs_one_way(axis) or _steps_are_short(axis) for axis in (lat, lon))


def _runs_one_way(axis: Floats) -> bool:
    """The turning-point and sign tests, which also see a sort within groups or in a part of the file."""
    steps = np.diff(axis)
    rising = steps[steps != 0] > 0
    n = len(rising) + 1
    turns = np.count_nonzero(rising[1:] != rising[:-1])
    if n <= 5:
        return False
    few_turns = (2 * (n - 2) / 3 - turns) / math.sqrt((16 * n - 29) / 90)
    lopsided = abs(np.count_nonzero(rising) - (n - 1) / 2) / math.sqrt((n + 1) / 12)
    return bool(few_turns > _surprise(n) or lopsided > _surprise(n) + 1)


def _steps_are_short(axis: Floats) -> bool:
    """Serial rank correlation, which sees a sort by district or by grid square."""
    starts = np.arange(0, len(axis) - 1, max(1, len(axis) // 4000))
    if len(starts) < 6:
        return False
    strength = correlation(ranks(axis[starts]), ranks(axis[starts + 1]))
    return strength * math.sqrt(len(starts)) > _surprise(len(starts))


def _surprise(n: int) -> float:
    """The standard deviations that count as evidence. A short list can never show many."""
    return 3.0 if n < 50 else 4.0


def _neighbour_order(lat_ranks: Floats, lon_ranks: Floats) -> Ints:
    """An order in which consecutive points are close: the Z-curve over their ranks."""
    curve = np.zeros(len(lat_ranks), np.int64)
    for shift, axis in enumerate((lat_ranks, lon_ranks)):
        bits = (axis * (65535 / len(axis))).astype(np.int64)
        for width, mask in ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
            bits = (bits | bits << width) & mask
        curve |= bits << shift
    return stable_order(curve << 31)
