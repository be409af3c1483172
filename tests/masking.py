"""Made-up sites and tracks, and the ways in which other tools mask them."""

import numpy as np
import polars as pl

from hawksbill.core.sphere import travel

LAT, LON = 48.3161, 12.0704


def moved(frame, metres, turns):
    lat, lon = travel(
        frame["lat"].to_numpy(),
        frame["lon"].to_numpy(),
        np.broadcast_to(turns, len(frame)) * 1.0,
        np.broadcast_to(metres, len(frame)) * 1.0,
    )
    return frame.with_columns(lat=lat.round(6), lon=lon.round(6))


def at_offsets(east_m, north_m, **columns):
    origin = pl.DataFrame({"lat": np.full(len(east_m), LAT), "lon": np.full(len(east_m), LON), **columns})
    return moved(origin, np.hypot(east_m, north_m), np.arctan2(east_m, north_m) / (2 * np.pi))


def nests(count=40, *, visits=1, across_m=60_000, scatter_m=0, seed=0):
    rng = np.random.default_rng(seed)
    offsets = rng.uniform(0, across_m, (2, count)).repeat(visits, axis=1)
    offsets += rng.normal(0, scatter_m, offsets.shape)
    names = [f"N{number}" for number in range(count) for _ in range(visits)]
    return at_offsets(*offsets, record_id=[f"R{number}" for number in range(count * visits)], nest_id=names)


def track(east_m, north_m, *, step_s=600, individual="A"):
    times = np.datetime64("2021-05-01T00:00", "ms") + np.arange(len(east_m)) * np.timedelta64(step_s, "s")
    return at_offsets(east_m, north_m, timestamp=times, animal_id=[individual] * len(east_m))


def forager(*, trips=30, reach_m=4000, seed=0, individual="A"):
    """Straight trips out from a nest and back, with a rest at the nest between them."""
    rng = np.random.default_rng(seed)
    way = np.concatenate([np.zeros(40), np.linspace(0, 1, 40), np.linspace(1, 0, 40)])
    goals = rng.uniform(0.5, 1, trips) * reach_m * np.exp(2j * np.pi * rng.random(trips))
    path = np.outer(goals, way).ravel() + rng.normal(0, 8, (len(way) * trips, 2)) @ [1, 1j]
    return track(path.real, path.imag, individual=individual)


def wanderer(fixes=3000, *, step_m=300, seed=0, individual="A"):
    steps = np.random.default_rng(seed).normal(0, step_m, (2, fixes))
    return track(*steps.cumsum(axis=1), individual=individual)


def laplace(frame, scale_m=1000, *, seed=1, clamp_m=np.inf):
    rng = np.random.default_rng(seed)
    return moved(frame, rng.gamma(2, scale_m, len(frame)).clip(max=clamp_m), rng.random(len(frame)))


def donut(frame, low_m, high_m, *, seed=1):
    rng = np.random.default_rng(seed)
    return moved(frame, rng.uniform(low_m, high_m, len(frame)), rng.random(len(frame)))


def broken_by(result):
    return {leak.check for leak in result.leaks}
