"""Made-up traces with planted stays, and a stay detector that shares no code with the product's."""

import numpy as np
import polars as pl

ORIGIN = (48.2, 16.4)
START_S = 1_700_000_000
DEGREE_M = 111_195


def degrees(xy, origin=ORIGIN):
    lon = origin[1] + xy[..., 0] / (DEGREE_M * np.cos(np.radians(origin[0])))
    return origin[0] + xy[..., 1] / DEGREE_M, (lon + 180) % 360 - 180


def metres(frame, origin=ORIGIN):
    east = (frame["lon"].to_numpy() - origin[1] + 180) % 360 - 180
    north = frame["lat"].to_numpy() - origin[0]
    return np.c_[east * np.cos(np.radians(origin[0])), north] * DEGREE_M


def apart(a, b):
    return np.linalg.norm(a[:, None] - b[None], axis=2)


def fixes(seconds, xy, name="ann", origin=ORIGIN):
    lat, lon = degrees(np.asarray(xy, float), origin)
    time = pl.Series((START_S + np.asarray(seconds)) * 10**6).cast(pl.Datetime("us", "UTC"))
    return pl.DataFrame({"individual": name, "time": time, "lat": lat, "lon": lon})


def person(seed, *, days, step_s=30, scatter_m=10, origin=ORIGIN):
    """Home, work and errands in a 10 km square, with wild fixes and gaps of up to 15 minutes.

    Gives the fixes, the stays as (x, y, start, end) in metres and seconds, and the places.
    """
    rng = np.random.default_rng(seed)
    places = rng.uniform(-5000, 5000, (6, 2))
    while (apart(places, places) + 1e9 * np.eye(6)).min() < 1000:
        places = rng.uniform(-5000, 5000, (6, 2))
    stays, now, last = [], 0.0, places[0]
    for day in range(days):
        for place, hours in ((1, rng.uniform(5, 8)), (2 + day % 4, rng.uniform(0.25, 1.5)), (0, 12)):
            now += np.linalg.norm(places[place] - last) / rng.choice([1.4, 5, 10])
            stays.append((*places[place], now, now + hours * 3600))
            now, last = now + hours * 3600, places[place]
    stays = np.array(stays)
    seconds = np.arange(0, int(now), step_s)
    for start in rng.uniform(0, now, 4 * days):
        seconds = seconds[(seconds < start) | (seconds > start + rng.uniform(60, 900))]
    knots, corners = np.r_[0, stays[:, 2:].ravel()], np.r_[places[:1], stays[:, :2].repeat(2, axis=0)]
    xy = np.c_[np.interp(seconds, knots, corners[:, 0]), np.interp(seconds, knots, corners[:, 1])]
    xy += rng.normal(0, scatter_m, xy.shape) * np.where(rng.random((len(xy), 1)) < 0.003, 15, 1)
    return fixes(seconds, xy, f"p{seed}", origin), stays, places


def anchored_stays(frame, radius_m=100, duration_s=600):
    """Li et al.'s detector: the fixes near a first one, until the next fix, if that is long enough."""
    frame = frame.drop_nulls("lat")
    xy, seconds = metres(frame), frame["time"].dt.epoch("s").to_numpy()
    found, first, points = [], 0, (xy[:, 0] + 1j * xy[:, 1]).tolist()
    for index in range(1, len(xy)):
        if abs(points[index] - points[first]) > radius_m or index == len(xy) - 1:
            if seconds[index] - seconds[first] >= duration_s:
                found.append(xy[first:index].mean(axis=0))
            first = index
    return np.array(found).reshape(-1, 2)


def gate_scores(requests, answers, places):
    """How much of the places the answers give away, and how much of the travel they keep."""
    true, told = metres(requests), metres(answers)
    nearest = apart(true, places).min(axis=1)
    error = np.nan_to_num(np.linalg.norm(true - told, axis=1), nan=np.inf)
    exact = error < 0.01
    edges = true[np.flatnonzero(exact[1:] != exact[:-1]) + exact[1:][exact[1:] != exact[:-1]]]
    misses = []
    for place in places:  # the attacker is even told which edges belong together
        if len(near := edges[np.linalg.norm(edges - place, axis=1) < 2000]) >= 3:
            circle = np.linalg.lstsq(np.c_[2 * near, np.ones(len(near))], (near**2).sum(axis=1))[0][:2]
            misses.append([np.linalg.norm(guess - place) for guess in (circle, near.mean(axis=0))])
    return {
        "recovered": (apart(places, anchored_stays(answers)) < 200).any(axis=1).mean(),
        "nearest_exact_m": nearest[exact].min(initial=np.inf),
        "edge_misses_m": misses,
        "travel": (error[nearest > 500] <= 100).mean(),
    }
