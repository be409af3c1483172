"""How the noise spreads the records of one grid cell over the others, as a fast linear map."""

import math
from functools import cache

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.arrays import Floats, Ints, LatLon
from hawksbill.core.grid import cell_indices
from hawksbill.core.guarantee import Guarantee

_REACH = 9  # times 1/ε, which holds 99.9% of the noise
_DRAWS = 2**17
_ALL = slice(None)
_MOST_CELLS, _MOST_WEIGHTS = 500_000, 12_000_000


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

    def lay_out(self) -> tuple[Ints, Ints, Ints]:
        """The global rows and columns in order, and each point's cell among them."""
        rows, columns = (
            np.concatenate([np.arange(*run) for run in runs]) for runs in (self._row_runs, self._column_runs)
        )
        columns = np.unique(columns % self.ring)
        gap = int(np.argmax(np.diff(columns, prepend=columns[-1] - self.ring)))
        column = (np.searchsorted(columns, self._columns) - gap) % len(columns)
        return rows, np.roll(columns, -gap), np.searchsorted(rows, self._rows) * len(columns) + column


def _runs(indices: Ints, reach: int) -> Ints:
    """The start and stop of each stretch of indices within reach of these."""
    taken = np.unique(indices)
    breaks = np.flatnonzero(np.diff(taken) > 2 * reach + 1)
    return np.stack([taken[np.r_[0, breaks + 1]] - reach, taken[np.r_[breaks, -1]] + reach + 1], axis=1)


class Channel:
    """Along a row the noise is a convolution, done by FFT. Each row has its own, for cells narrow polewards."""

    def __init__(self, window: Window) -> None:
        from scipy.fft import next_fast_len

        self._window = window
        self._rows, self._columns, self.cells = window.lay_out()
        self.shape = height, width = len(self._rows), len(self._columns)
        self._seen = slice(int(self.cells.min()) // width, int(self.cells.max()) // width + 1)
        self._length = width if width == window.ring else next_fast_len(width, real=True)
        lat = (self._rows + 0.5) * window.side_deg
        alike = np.rint(50 * np.log(np.cos(np.radians(lat)))) * np.sign(lat)  # cells of one width, to 2%
        _, kind, sizes = np.unique(alike, return_inverse=True, return_counts=True)
        middles = [self._rows[kind == each][size // 2] for each, size in enumerate(sizes)]
        spectra = np.stack([self._spectrum(row) for row in middles])
        steps = np.arange(2 * window.row_reach + 1)[:, None]
        self._outward = spectra[kind, steps]
        # The same weights, listed by the row that receives them.
        senders = (np.arange(height) + steps - window.row_reach).clip(0, height - 1)
        self._inward = spectra[kind[senders], steps[::-1]]

    def spread(self, true: Floats, *, seen_only: bool = False) -> Floats:
        """The expected published shares, for these true ones.

        `seen_only` skips the rows north and south of every published point, and leaves them zero.
        """
        return self._mix(self._inward, true, source=_ALL, target=self._seen if seen_only else _ALL)

    def gather(self, published: Floats, *, seen_only: bool = False) -> Floats:
        """The transpose: for each true cell, the mean of `published` over where its records go."""
        return self._mix(self._outward, published, source=self._seen if seen_only else _ALL, target=_ALL)

    def centres(self, cells: Ints) -> LatLon:
        row, column = np.divmod(cells, self.shape[1])
        side_deg = self._window.side_deg
        lat, lon = (self._rows[row] + 0.5) * side_deg, sphere.wrap((self._columns[column] + 0.5) * side_deg)
        return lat.round(10), lon.round(10)

    def areas(self) -> Floats:
        """Of the cells, as shares of the window."""
        areas = np.cos(np.radians((self._rows + 0.5) * self._window.side_deg)).repeat(self.shape[1])
        shares: Floats = areas / areas.sum()
        return shares

    def _mix(self, weights: Floats, shares: Floats, *, source: slice, target: slice) -> Floats:
        """From some rows to others. Each step north or south is one long line, which NumPy sums fastest."""
        (height, width), reach = self.shape, self._window.row_reach
        waves = np.zeros((height + 2 * reach, self._length // 2 + 1), np.complex128)
        np.fft.rfft(shares.reshape(self.shape)[source], self._length, out=waves[reach:-reach][source])
        lines = weights[:, target].reshape(len(weights), -1)
        near = np.ndarray(lines.shape, np.float64, waves[target.start :], strides=(waves.strides[0], 8))
        summed = np.einsum("dn,dn->n", lines, near).view(np.complex128).reshape(-1, waves.shape[1])
        mixed = np.zeros(self.shape)
        mixed[target] = np.fft.irfft(summed, self._length)[:, :width]
        return np.maximum(mixed, 0, out=mixed).ravel()

    def _spectrum(self, row: int) -> Floats:
        """For each row nearby, the Fourier transform of the shares of a cell's records that land in it."""
        window = self._window
        rows, columns = cell_indices(*_landings(row, window.side_deg, window.guarantee), window.side_deg)
        steps = rows.astype(np.int64) - row
        near = (abs(steps) <= window.row_reach) & (abs(columns) <= window.column_reach)
        cells = (steps + window.row_reach) * self._length + columns.astype(np.int64) % self._length
        shares = np.bincount(cells[near], minlength=(2 * window.row_reach + 1) * self._length) / near.sum()
        # East mirrors west, so the transform is real. Each weight serves a real and an imaginary part.
        return np.fft.rfft(shares.reshape(-1, self._length)).real.repeat(2, axis=1)


def _landings(row: int, side_deg: float, guarantee: Guarantee) -> LatLon:
    """Published points for true ones that fill the row's first cell, over all keys."""
    first, second, bearing, north, east, up, across = _even_draws()
    # Over all keys, the centre of a point's place is anywhere in a square around it.
    noise_m = -np.log(first * second) / guarantee.epsilon_per_m
    north_m = noise_m * np.cos(2 * math.pi * bearing) + (north - 0.5) * guarantee.cell_side_m
    east_m = noise_m * np.sin(2 * math.pi * bearing) + (east - 0.5) * guarantee.cell_side_m
    turns = np.arctan2(east_m, north_m) / (2 * math.pi)
    return sphere.travel((row + up) * side_deg, across * side_deg, turns, np.hypot(east_m, north_m))


@cache
def _even_draws() -> Floats:
    from scipy.stats import qmc

    draws: Floats = qmc.Sobol(7, seed=0).random(_DRAWS).T + 2.0**-32
    return np.ascontiguousarray(draws)
