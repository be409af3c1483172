"""A quick attacker, for simulations. `audit` has the thorough ones."""

import numpy as np

from hawksbill.core.arrays import Floats, Ints, LatLon
from hawksbill.utility.plane import Cloud, chord_m, degrees

_SAMPLE = 5_000


class Attacker:
    """Is told which records lie together, but not where."""

    def __init__(self, truth: Cloud, radius_m: float) -> None:
        self._truth = truth
        column, row = np.floor(truth.xy / (2 * radius_m) + 0.5).astype(np.int64)
        self._groups = np.unique((column << 32) + row, return_inverse=True)[1]

    def miss_m(self, published: Cloud) -> float:
        return min(self._misses_m(published))

    def guesses(self, published: Cloud) -> LatLon:
        trusting_m, averaging_m = self._misses_m(published)
        return degrees(
            published.vectors if trusting_m <= averaging_m else self._means(published, self._groups)
        )

    def _misses_m(self, published: Cloud) -> list[float]:
        """The median miss in a sample, of trusting each published point and of averaging each group's."""
        rows = self._truth.shuffled[:_SAMPLE]
        ways = published.vectors.take(rows, axis=1), self._means(published, self._groups[rows])
        return [float(np.median(chord_m(way, self._truth.vectors.take(rows, axis=1)))) for way in ways]

    def _means(self, published: Cloud, groups: Ints) -> Floats:
        sums = np.stack([np.bincount(self._groups, axis)[groups] for axis in published.vectors])
        means: Floats = sums / np.linalg.norm(sums, axis=0)
        return means
