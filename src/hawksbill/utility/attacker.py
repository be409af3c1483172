"""A quick attacker, for simulations. `audit` has the thorough ones."""

import numpy as np

from hawksbill.core.arrays import Floats, LatLon
from hawksbill.utility.plane import Cloud, chord_m, degrees


class Attacker:
    """Is told which records lie together, but not where."""

    def __init__(self, truth: Cloud, radius_m: float) -> None:
        self._truth = truth
        column, row = np.floor(truth.xy / (2 * radius_m) + 0.5).astype(np.int64)
        self._groups = np.unique((column << 32) + row, return_inverse=True)[1]

    def miss_m(self, published: Cloud) -> float:
        return self._best(published)[0]

    def guesses(self, published: Cloud) -> LatLon:
        return degrees(self._best(published)[1])

    def _best(self, published: Cloud) -> tuple[float, Floats]:
        """The better of trusting each published point and averaging each group's: its median miss and guesses."""
        sums = np.stack([np.bincount(self._groups, axis) for axis in published.vectors])
        ways = (published.vectors, (sums / np.linalg.norm(sums, axis=0)).take(self._groups, axis=1))
        misses = [float(np.median(chord_m(guesses, self._truth.vectors))) for guesses in ways]
        return min(misses), ways[int(np.argmin(misses))]
