"""Array types, and work on arrays in blocks across threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Words = NDArray[np.uint64]
type Mask = NDArray[np.bool_]
type LatLon = tuple[Floats, Floats]

THREADS = min(os.cpu_count() or 1, 8)
BLOCK = 80_000

# Once it has freed this much at a time, glibc reuses the memory of arrays and stops faulting it in afresh.
np.empty(30_000_000, np.uint8)


def sample(count: int, most: int) -> Ints:
    """Up to `most` indices, the same on every run, in a mixed order."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def stable_order(keys: Ints) -> Ints:
    """A stable argsort in place, by all but the lowest bits. Those take the index, as a plain sort is much quicker."""
    low = (1 << len(keys).bit_length()) - 1
    keys &= ~low
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    keys &= low
    return keys


def map_points(move: Callable[[Floats, Floats], LatLon], lat: Floats, lon: Floats) -> LatLon:
    """Apply `move` to every point of two flat arrays. It never sees NaN, which stays NaN."""
    new_lat, new_lon = np.empty_like(lat), np.empty_like(lon)

    def fill(start: int) -> None:
        block = slice(start, start + BLOCK)
        blank = np.isnan(lat[block] + lon[block])
        if not blank.any():
            new_lat[block], new_lon[block] = move(lat[block], lon[block])
            return
        new_lat[block] = new_lon[block] = np.nan
        if (rows := start + np.flatnonzero(~blank)).size:
            new_lat[rows], new_lon[rows] = move(lat[rows], lon[rows])

    starts = range(0, len(lat), BLOCK)
    if len(starts) <= 2:  # too little to pay for new threads
        for start in starts:
            fill(start)
    else:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(fill, starts))
    return new_lat, new_lon
