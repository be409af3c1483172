"""What --within adds to a release, and the optimal mechanism beside qif's."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
from samples import sightings
from timing import Timing, print_row, time_command

from hawksbill.regions import coast, program


def releases(folder, rows=1_000_000):
    """10,000 places on and around an island with 20,000 vertices, which lies over Sulawesi."""
    rng = np.random.default_rng(0)
    angle = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    reach = 2 + 0.3 * np.sin(9 * angle) + 0.03 * np.sin(301 * angle)
    island = shapely.Polygon(np.c_[121 + reach * np.cos(angle), reach * np.sin(angle) - 2])
    (folder / "island.geojson").write_text(shapely.to_geojson(island), encoding="utf-8")
    xy = rng.uniform(island.bounds[:2], island.bounds[2:], (40_000, 2)).round(6)
    lon, lat = xy[shapely.contains_xy(island, xy)][rng.integers(0, 10_000, rows)].T
    sightings(rows).with_columns(latitude=lat, longitude=lon).write_csv(folder / "in.csv")
    protect = [sys.executable, "-m", "hawksbill", "protect", folder / "in.csv", "-o", folder / "out.csv"]
    protect += ["--radius", "1km", "--force"]
    plain = time_command(protect, repeat=2)
    print_row("1M rows in 10,000 places", plain)
    for name, within in (("20,000 vertices", folder / "island.geojson"), ("land", "land")):
        print_row(f"  --within {name}", time_command([*protect, "--within", within], repeat=2), ours=plain)


def optimal(side, *, exact):
    """A square of sites, 1/ε apart. qif gets all the constraints that matter, or an 8-neighbour spanner.

    GLOP is the fastest of its solvers on this program, whatever the method. CLP and HiGHS take twice as long or more.
    """
    import qif

    qif.lp.defaults.solver = "GLOP"
    xy = np.indices((side, side)).reshape(2, -1).T
    steps = np.abs(xy[:, None] - xy)
    apart, count = np.hypot(*steps.T), side * side
    implied = np.gcd(*steps.T) > 1 if exact else steps.max(axis=2) > 1
    private = apart if exact else apart / np.sqrt(4 - 2 * np.sqrt(2))  # the spanner's dilation

    def theirs():
        return qif.mechanism.d_privacy.min_loss_given_d(
            np.full(count, 1 / count),
            count,
            private.item,
            apart.item,
            "all",
            lambda a, b: bool(implied[a, b]),
        )

    ours = None
    for name, solve in (("hawksbill", lambda: program.solve(apart, apart) / program.TOTAL), ("qif", theirs)):
        start = time.perf_counter()
        loss = (solve() * apart).sum() / count
        timing = Timing(time.perf_counter() - start)
        print_row(f"{count} sites, {name}, loss {loss:.4f}", timing, ours=ours)
        ours = timing


def main():
    os.environ.setdefault("HAWKSBILL_CACHE", str(coast.cache_folder().parent))
    coast.tiles()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"] = folder
        releases(Path(folder))
    optimal(7, exact=True)
    optimal(10, exact=False)


if __name__ == "__main__":
    main()
