"""`hb.perturb` on 2M points at 1 km, beside two other ways to draw planar Laplace noise. Needs qif."""

from collections import deque
from functools import partial
from itertools import chain

import numpy as np
import qif
from pyproj import Geod
from timing import print_row, time_call

import hawksbill as hb

POINTS, SINGLES, EPSILON_PER_M = 2_000_000, 2000, 0.001
rng = np.random.default_rng(0)
perturb = partial(hb.perturb, radius="1km", key=hb.Key.generate())


def with_pyproj(lat, lon):
    bearing, metres = rng.uniform(0, 360, len(lat)), rng.gamma(2, 1 / EPSILON_PER_M, len(lat))
    return Geod(ellps="WGS84").fwd(lon, lat, bearing, metres)


def qif_offsets(lat, _lon):
    """qif draws one offset on a plane for each call."""
    sample = qif.mechanism.geo_ind.planar_laplace_sample
    return (sample(EPSILON_PER_M) for _ in range(len(lat)))


def with_qif(lat, lon):
    metres = np.fromiter(chain.from_iterable((p.x, p.y) for p in qif_offsets(lat, lon)), float)
    return lat + metres[1::2] / 111_195, lon + metres[::2] / (111_195 * np.cos(np.radians(lat)))


def main():
    layouts = {
        "global": (np.degrees(np.arcsin(rng.uniform(-1, 1, POINTS))), rng.uniform(-180, 180, POINTS)),
        "clustered": (rng.normal(2.3161, 0.05, POINTS), rng.normal(102.0704, 0.05, POINTS)),
    }
    for name, points in layouts.items():
        ours = time_call(partial(perturb, *points), repeat=15)
        print_row(f"{name}: hb.perturb", ours, items=POINTS)
        for peer, call, repeat in (
            ("hb.perturb, per record", partial(perturb, per="record"), 15),
            ("NumPy + pyproj", with_pyproj, 3),
            ("qif", with_qif, 2),
            ("qif, draws thrown away", lambda *points: deque(qif_offsets(*points), 0), 2),
        ):
            timing = time_call(partial(call, *points), repeat=repeat)
            print_row(f"{name}: {peer}", timing, ours=ours, items=POINTS)
    singles = time_call(lambda: [perturb(2.3161, 102.0704) for _ in range(SINGLES)])
    print_row("hb.perturb, one point a call", singles, items=SINGLES)


if __name__ == "__main__":
    main()
