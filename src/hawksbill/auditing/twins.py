"""Showing, with no pairing, that published points are the true ones: jittered, shifted, scaled or turned.

In dense data every point is near some true one. Only a copy is nearer to a true point than to its own neighbours.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
lazy from scipy.special import bdtrc

from hawksbill.auditing import space
from hawksbill.auditing.attacks.direct import DIRECT
from hawksbill.auditing.attacks.known import KNOWN_RECORD
from hawksbill.auditing.result import NEAR, Leak
from hawksbill.auditing.scene import Sheet
from hawksbill.auditing.verdict import LUCK, SURPRISE
from hawksbill.core.arrays import Floats, Ints, sample
from hawksbill.core.sphere import to_space, wrap
from hawksbill.core.units import spoken

_PROBE_POINTS = 1000
_MARGINS = (1, 3, 10, 100)  # times nearer to a true point than to a published one, and than the limit
_FITTED = 3  # points, which a linear map can put anywhere
_FITS, _OUTERMOST = 4, 3


class _Points(NamedTuple):
    """The distinct ones, in a mixed order."""

    degrees: Floats
    rows: Ints

    @classmethod
    def of(cls, sheet: Sheet) -> _Points:
        labels = sheet.same_point[sheet.placed]
        once = space.one_of_each(labels)
        lat, lon = sheet.located.lat[sheet.placed[once]], sheet.located.lon[sheet.placed[once]]
        return cls(np.column_stack([lat, lon[0] + wrap(lon - lon[0])]), np.bincount(labels)[labels[once]])


def copy_leaks(truth: Sheet, published: Sheet, radius_m: float) -> list[Leak]:
    true, seen = _Points.of(truth), _Points.of(published)
    if min(len(true.rows), len(seen.rows)) <= _FITTED:
        return []
    judge, columns = _Judge(true, seen, NEAR * radius_m), published.located.position.columns
    if within := judge.within(seen.degrees):
        what = f"most published points are within {within} of a true one, which luck does not explain."
        return [Leak(DIRECT.name, published.name, columns, what)]
    if within := judge.within(judge.moved_back(), fitted=_FITTED):
        what = (
            "the points are a shifted, scaled or turned copy of the true ones. "
            f"Someone who knows a few records can move most others back to within {within}."
        )
        return [Leak(KNOWN_RECORD.name, published.name, columns, what)]
    return []


class _Judge:
    def __init__(self, true: _Points, seen: _Points, limit_m: float) -> None:
        self._true, self._seen, self._limit_m = true, seen, limit_m
        self._tree = space.tree(to_space(*true.degrees.T))
        self._probe = sample(len(seen.rows), _PROBE_POINTS)

    def within(self, degrees: Floats, fitted: int = 0) -> str | None:
        """How near most of these points are to true ones, if luck does not explain it. See docs/audit.md."""
        points = to_space(*degrees.T)
        miss_m, twin = self._tree.query(points[self._probe])
        room_m = np.minimum(space.tree(points).query(points[self._probe], 2)[0][:, 1], self._limit_m)
        alike = self._seen.rows[self._probe] == self._true.rows[twin]  # or else rounding made them meet
        for margin in _MARGINS:
            hits = alike & (margin * miss_m < room_m)
            unrelated = self._tree.n / (self._tree.n + margin * (len(points) - 1))
            luck = unrelated + (1 - unrelated) * LUCK / margin
            if hits.mean() > 0.5 and bdtrc(hits.sum() - 1 - fitted, len(hits) - fitted, luck) < SURPRISE:
                return spoken(max(np.sort(miss_m)[len(hits) // 2], 1))
        return None

    def moved_back(self) -> Floats:
        """The published points under the linear map that brings them nearest to true ones."""
        seen = self._seen.degrees
        terms = np.column_stack([seen - seen.mean(axis=0), np.ones(len(seen))])
        fits = (self._fit(terms[self._probe], at[self._probe]) for at in _starts(self._true.degrees, seen))
        return terms @ min(fits, key=lambda fit: fit[0])[1]

    def _fit(self, terms: Floats, at: Floats) -> tuple[float, Floats]:
        """Iterative closest points, on the nearer three quarters. Gives the median miss and the map."""
        for _ in range(_FITS):
            miss_m, twin = self._tree.query(to_space(*at.T))
            kept = miss_m <= np.quantile(miss_m, 0.75, method="higher")
            weights = np.linalg.lstsq(terms[kept], self._true.degrees[twin[kept]])[0]
            at = terms @ weights
        # A map that squeezes the points together would miss nothing.
        return (np.median(miss_m) + 1) / len(np.unique(twin)) ** 2, weights


def _starts(true: Floats, seen: Floats) -> Iterator[Floats]:
    """Guesses at where the published points belong."""
    for middle in (np.mean, np.min, np.max):
        yield seen + middle(true, axis=0) - middle(seen, axis=0)
    # With their spreads evened out, two copies differ by a turn or a mirror, which their outermost points show.
    (round_true, spread), (round_seen, _) = _evened(true), _evened(seen)
    outermost = round_true[np.argsort(-abs(round_true))[:_OUTERMOST]]
    for target, points in product(outermost, (round_seen, round_seen.conj())):
        turned = points * np.exp(1j * (np.angle(target) - np.angle(points[abs(points).argmax()])))
        yield np.column_stack([turned.real, turned.imag]) @ spread + true.mean(axis=0)


def _evened(points: Floats) -> tuple[Floats, Floats]:
    """The points as complex numbers with an equal spread in all directions, and the map back."""
    evened, sizes, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    scale = np.sqrt(len(points))
    return evened @ [scale, 1j * scale], sizes[:, None] * axes / scale
