"""Whether numbers are true coordinates, more often than chance would make them."""

import math

import numpy as np
lazy from scipy.special import pdtrc

from hawksbill.auditing.result import NEAR
from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.core.sphere import METRES_PER_DEGREE

SURPRISE = 5e-4
_MIXER = 400_000_000_003  # above any coordinate in units of its ninth decimal


def decimals(values: Floats, most: int = 9) -> Ints:
    """How many decimals each number has, up to `most`."""
    units, count = np.rint(values * 10.0**most).astype(np.int64), np.full(values.shape, most)
    for dropped in range(1, most + 1):
        count -= units % 10**dropped == 0
    return count


def fewest_decimals(radius_m: float) -> int:
    """Rounded to fewer, a coordinate is not within the limit, or is too like any other number."""
    return min(max(3, math.ceil(math.log10(0.7 * METRES_PER_DEGREE / (NEAR * radius_m)))), 6)


def rounded(values: Floats, places: int) -> Ints:
    return np.floor(values * 10.0**places + 0.5001).astype(np.int64)


def cut(values: Floats, places: int) -> Ints:
    return np.floor(values * 10.0**places + 1e-4).astype(np.int64)


def beyond_chance(found: int, expected: float, surprise: float = SURPRISE) -> bool:
    return found > 0 and bool(pdtrc(found - 1, expected) < surprise)


class Secrets:
    """True values to look for, unsigned: one row for lone coordinates, or two for pairs."""

    def __init__(self, values: Floats, *, block_deg: float, places: range) -> None:
        """Innocent numbers are taken to be spread evenly over a block of this side."""
        self._values, self._block_deg, self._places = values, block_deg, places
        self._indexes: dict[int, tuple[Ints, Ints]] = {}

    def among(self, numbers: Floats) -> Mask:
        """The numbers that are secrets, rounded or cut to their own decimals, unless chance explains it."""
        found = np.zeros(numbers.shape[1], np.bool_)
        precision = decimals(numbers, self._places[-1]).max(axis=0)
        for places in np.intersect1d(precision, self._places).tolist():
            chosen = np.flatnonzero(precision == places)
            keys, first, which = np.unique(_key(rounded(numbers[:, chosen], places)), True, True)
            secrets, blocks = self._index(places)
            hits = _count(secrets, keys) > 0
            if hits.any():
                neighbours = _count(blocks, self._block(numbers[:, chosen[first]], places)).sum()
                expected = neighbours / (self._side_deg(places) * 10**places) ** len(numbers)
                found[chosen] = hits[which] & beyond_chance(int(hits.sum()), float(expected))
        return found

    def _index(self, places: int) -> tuple[Ints, Ints]:
        """The distinct secrets at this precision, and their blocks, each sorted."""
        if places not in self._indexes:
            units = np.hstack([rounded(self._values, places), cut(self._values, places)])
            keys, first = np.unique(_key(units), return_index=True)
            self._indexes[places] = keys, np.sort(self._block(units[:, first] / 10.0**places, places))
        return self._indexes[places]

    def _side_deg(self, places: int) -> float:
        return max(self._block_deg, 10 / 10.0**places)

    def _block(self, values: Floats, places: int) -> Ints:
        return _key(np.floor(values / self._side_deg(places) + 1e-6).astype(np.int64))


def _key(units: Ints) -> Ints:
    keys: Ints = units[0] if len(units) == 1 else units[0] * _MIXER + units[1]
    return keys


def _count(ordered: Ints, keys: Ints) -> Ints:
    return np.searchsorted(ordered, keys, "right") - np.searchsorted(ordered, keys)
