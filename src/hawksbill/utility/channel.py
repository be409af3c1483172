"""How the noise spreads the records of one grid cell over the others, as a fast linear map."""

import math
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats, Ints, LatLon
from hawksbill.core.grid import cell_indices
from hawksbill.core.guarantee import Guarantee

type Shares = NDArray[Any]  # in single precision, which NumPy's type hints for its FFT lack

_REACH = 9  # times 1/ε, which holds 99.9% of the noise
_DRAWS = 2**16
_MOST_CELLS, _MOST_WEIGHTS = 1_000_000, 24_000_000


class Window:
    """The rows and columns of a global grid that lie within reach of a published point.

    Leaving out the rest keeps far-flung colonies cheap. Columns form a ring, so the antimeridian is no edge.
    """

    def __init__(self, lat: Floats, lon: Floats, side_deg: float, guarantee: Guarantee) -> None:
        self.side_deg, self.guarantee = side_deg, guarantee
        quarter = round(90 / side_deg)
        self.ring = 4 * quarter
        reach_deg = (_REACH / guarantee.epsilon_per_m + guarantee.cell_side_m / 2) / sphere.METRES_PER_DEGREE
        narrowing = math.cos(math.radians(min(90, abs(lat).max() + reach_deg)))
        self.row_reach = math.ceil(reach_deg / side_deg)
        self.column_reach = min(math.ceil(reach_deg / narrowing / side_deg), self.ring // 2)
        rows, columns = (index.astype(np.int64) for index in cell_indices(lat, lon, side_deg))
        self._rows, self._columns = rows, columns % self.ring
        self._row_runs = _runs(rows, self.row_reach).clip(-quarter, quarter)
        self._column_runs = _runs(self._columns, self.column_reach)

    def fits(self) -> bool:
        height, width = (int(np.ptp(runs, axis=1).sum()) for runs in (self._row_runs, self._column_runs))
        cells = height * min(width, self.ring)
        return cells <= _MOST_CELLS and cells * (2 * self.row_reach + 1) <= _MOST_WEIGHTS

    def lay_out(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The global rows and columns in order, and each point's row and column among them."""
        rows, columns = (
            np.concatenate([np.arange(*run) for run in runs]) for runs in (self._row_runs, self._column_runs)
        )
        columns = np.unique(columns % self.ring)
        gap = int(np.argmax(np.diff(columns, prepend=columns[-1] - self.ring)))
        column = (np.searchsorted(columns, self._columns) - gap) % len(columns)
        return rows, np.roll(columns, -gap), np.searchsorted(rows, self._rows), column


def _runs(indices: Ints, reach: int) -> Ints:
    """The start and stop of each stretch of indices within reach of these."""
    taken = np.unique(indices)
    breaks = np.flatnonzero(np.diff(taken) > 2 * reach + 1)
    return np.stack([taken[np.r_[0, breaks + 1]] - reach, taken[np.r_[breaks, -1]] + reach + 1], axis=1)


class Channel:
    """Along a row the noise is a convolution, done by FFT. Each row has its own, for cells narrow polewards.

    It works on grids of `shape`. Rounding leaves errors of either sign, about 1e-7 of a row's largest value.
    """

    def __init__(self, window: Window) -> None:
        self._window = window
        self._rows, self._columns, row, column = window.lay_out()
        height, width = len(self._rows), len(self._columns)
        self.shape = height, width if width == window.ring else _fast_length(width)
        self.cells = row * self.shape[1] + column
        self._seen = slice(row.min(), row.max() + 1)
        lat = (self._rows + 0.5) * window.side_deg
        alike = np.rint(50 * np.log(np.cos(np.radians(lat)))) * np.sign(lat)  # cells of one width, to 2%
        _, kind, sizes = np.unique(alike, return_inverse=True, return_counts=True)
        middles = [self._rows[kind == each][size // 2] for each, size in enumerate(sizes)]
        kernels = np.stack([self._kernel(middle) for middle in middles], dtype=np.float32)
        self.meeting: Shares = np.square(kernels).sum(axis=(1, 2))[kind, None]
        """For each row, the chance that two draws from one cell land together."""
        place_deg = window.guarantee.cell_side_m / sphere.METRES_PER_DEGREE
        self.place_cells = (place_deg / window.side_deg) ** 2 / np.cos(np.radians(lat[:, None]))
        """For each row, the area of a place."""
        # East mirrors west, so the transform is real. Each weight serves a real and an imaginary part.
        spectra = np.fft.rfft(kernels).real.repeat(2, axis=2)
        steps = np.arange(2 * window.row_reach + 1)[:, None]
        self._outward = spectra[kind, steps]
        # The same weights, listed by the row that receives them.
        senders = (np.arange(height) + steps - window.row_reach).clip(0, height - 1)
        self._inward = spectra[kind[senders], steps[::-1]]

    def spread(self, true: Shares) -> Shares:
        """The expected published shares for these true ones. Rows beyond all published points are left zero."""
        return self._mix(self._inward, true, source=slice(0, None), target=self._seen)

    def gather(self, published: Shares) -> Shares:
        """The transpose: for each true cell, the mean of `published` over where its records go."""
        return self._mix(self._outward, published, source=self._seen, target=slice(0, None))

    def blur(self, shares: Shares, times: int) -> Shares:
        """Over all rows, and never below zero."""
        for _ in range(times):
            shares = self._mix(self._outward, shares, source=slice(0, None), target=slice(0, None))
        return shares.clip(0)

    def highest_near(self, shares: Shares) -> Shares:
        """The largest value within about the mean length of the noise."""
        rows, columns = self._window.row_reach, self._window.column_reach
        for axis, reach in enumerate((rows, min(columns, 4 * rows))):
            for _ in range(max(1, round(reach / 5))):
                shares = np.maximum(shares, np.maximum(np.roll(shares, 1, axis), np.roll(shares, -1, axis)))
        return shares

    def histogram(self, weights: Floats) -> Shares:
        """The sum in each cell, of a weight for each published point."""
        return np.bincount(self.cells, weights, math.prod(self.shape)).astype(np.float32).reshape(self.shape)

    def centres(self, cells: Ints) -> LatLon:
        row, column = np.divmod(cells, self.shape[1])
        side_deg = self._window.side_deg
        lat, lon = (self._rows[row] + 0.5) * side_deg, sphere.wrap((self._columns[column] + 0.5) * side_deg)
        return lat.round(10), lon.round(10)

    def areas(self) -> Shares:
        """Of the cells, as shares of the window. The columns that only pad the FFT have none."""
        areas = np.zeros(self.shape, np.float32)
        areas[:, : len(self._columns)] = np.cos(
            np.radians((self._rows[:, None] + 0.5) * self._window.side_deg)
        )
        areas /= areas.sum()
        return areas

    def _mix(self, weights: Shares, shares: Shares, *, source: slice, target: slice) -> Shares:
        """From some rows to others. Each step north or south is one long line, which NumPy sums fastest."""
        (height, width), reach = self.shape, self._window.row_reach
        waves: Shares = np.zeros((height + 2 * reach, width // 2 + 1), np.complex64)
        # With the default norm, NumPy would work in double precision.
        np.fft.rfft(shares[source], norm="ortho", out=waves[reach:-reach][source])
        lines = weights[:, target].reshape(len(weights), -1)
        near = np.ndarray(lines.shape, np.float32, waves[target.start :], strides=(waves.strides[0], 4))
        summed = np.einsum("dn,dn->n", lines, near).view(np.complex64).reshape(-1, waves.shape[1])
        mixed: Shares = np.zeros(self.shape, np.float32)
        np.fft.irfft(summed, width, norm="ortho", out=mixed[target])
        return mixed

    def _kernel(self, row: int) -> Floats:
        """For each row nearby, the shares of this row's first cell that land in each column."""
        window, width = self._window, self.shape[1]
        rows, columns = cell_indices(*_landings(row, window.side_deg, window.guarantee), window.side_deg)
        steps = rows.astype(np.int64) - row
        near = (abs(steps) <= window.row_reach) & (abs(columns) <= window.column_reach)
        cells = (steps + window.row_reach) * width + columns.astype(np.int64) % width
        counts = np.bincount(cells[near], minlength=(2 * window.row_reach + 1) * width)
        shares: Floats = counts.reshape(-1, width) / counts.sum()
        return shares


def _fast_length(least: int) -> int:
    """The next length with no prime factor above 5."""
    return next(length for length in count(least) if 30**20 % length == 0)


def _landings(row: int, side_deg: float, guarantee: Guarantee) -> LatLon:
    """Published points for true ones that fill the row's first cell, over all keys."""
    up, across, turns, length_m = _even_moves(guarantee)
    return sphere.travel((row + up) * side_deg, across * side_deg, turns, length_m)


@lru_cache(maxsize=1)
def _even_moves(guarantee: Guarantee) -> tuple[Floats, Floats, Floats, Floats]:
    """Starts within a cell, with bearings and lengths. Multiples of roots of primes fill a cube evenly."""
    multiples = np.sqrt([[2], [3], [5], [7], [11], [13], [17]]) * np.arange(1, _DRAWS + 1)
    first, second, bearing, north, east, up, across = multiples - np.floor(multiples)
    noise_m = -np.log(first * second) / guarantee.epsilon_per_m
    # Over all keys, the centre of a point's place is anywhere in a square around it.
    north_m = noise_m * np.cos(2 * math.pi * bearing) + (north - 0.5) * guarantee.cell_side_m
    east_m = noise_m * np.sin(2 * math.pi * bearing) + (east - 0.5) * guarantee.cell_side_m
    return up, across, np.arctan2(east_m, north_m) / (2 * math.pi), np.hypot(east_m, north_m)
