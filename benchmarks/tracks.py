"""Stays beside fastmob and trackintel (install both first), and the gate beside blocking and coarsening."""

import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from timing import print_row, time_call

import hawksbill as hb

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from traces import apart, fixes, gate_scores, metres, person

KEY = bytes(32)


def by_fastmob(frame):
    from fastmob.preprocessing import stay_locations

    names = {"datetime_col": "time", "lat_col": "lat", "lng_col": "lon", "uid_col": "individual"}
    return lambda: stay_locations(frame, minutes_for_a_stop=10, spatial_radius_km=0.05, **names)


def by_trackintel(frame):
    import geopandas
    import trackintel

    table = frame.rename(columns={"individual": "user_id", "time": "tracked_at"})
    points = geopandas.points_from_xy(frame.lon, frame.lat)
    given = trackintel.Positionfixes(geopandas.GeoDataFrame(table, geometry=points, crs=4326))

    def find():
        _, found = given.generate_staypoints(dist_threshold=50, time_threshold=10, include_last=True)
        return {"individual": found.user_id, "lat": found.geometry.y, "lon": found.geometry.x}

    return find


def shared_places(theirs, ours):
    """The share of a peer's often visited places (3 stays within 50 m) that have one of our stays within 100 m."""
    theirs, hits = pl.DataFrame({name: list(theirs[name]) for name in ("individual", "lat", "lon")}), []
    for (name,), rows in theirs.group_by("individual"):
        xy, own = metres(rows), metres(ours.filter(individual=name))
        while len(xy) and (counts := (apart(xy, xy) < 50).sum(axis=1)).max() >= 3:
            centre = xy[[counts.argmax()]]
            hits.append((apart(centre, own) < 100).any())
            xy = xy[apart(centre, xy)[0] >= 100]
    return f"{sum(hits)} of {len(hits)}"


def stays():
    trace = pl.concat(person(seed, days=14, step_s=10)[0] for seed in range(10)).head(1_000_000)
    frame, found = trace.to_pandas(), hb.stays(trace)
    print(f"Stays in {len(frame):,} fixes, from pandas")
    print_row("  hawksbill", ours := time_call(lambda: hb.stays(frame)))
    for name, peer, repeat in (("fastmob", by_fastmob, 5), ("trackintel", by_trackintel, 1)):
        find, results = peer(frame), []
        print_row(f"  {name}", time_call(lambda: results.append(find()), repeat=repeat), ours=ours)  # noqa: B023
        print(f"    its often visited places that we find: {shared_places(results[0], found)}")


def decisions():
    requests = person(0, days=4, step_s=10)[0]
    asked = list(zip(requests["lat"], requests["lon"], requests["time"].dt.epoch("s"), strict=True))
    print("A decision of the gate")
    for count in (10, 1000, 20_000):
        xy = np.random.default_rng(0).uniform(-1, 1, (count, 2)).repeat(2, axis=0) * 1500 * count**0.5
        gate = hb.Gate(fixes(np.arange(-2 * count, 0) * 3600, xy), radius="500m", key=KEY)
        timing = time_call(lambda: [gate.request(*fix) for fix in asked], repeat=1)  # noqa: B023
        print_row(f"  {count:,} stays in the history", timing, items=len(asked))


def protection():
    scores = {"gate": [], "blocking": [], "coarsening": [], "exact": []}
    for seed in range(30):
        trace, _, places = person(seed, days=12)
        history, requests, key = trace.head(len(trace) // 2), trace.tail(len(trace) // 2), bytes([seed]) * 32
        lat, lon = hb.perturb(requests["lat"], requests["lon"], radius="500m", key=key)
        answers = {
            "gate": hb.gate(requests, history=history, radius="500m", key=key).data,
            "blocking": requests.with_columns(pl.col("lat", "lon") * None),
            "coarsening": requests.with_columns(lat=lat, lon=lon),
            "exact": requests,
        }
        for name, rows in answers.items():
            scores[name].append(gate_scores(requests, rows, places))
    print("At 500 m: places recovered, nearest exact fix, median miss from edges, travel within 100 m")
    for name, rows in scores.items():
        recovered, travel = (np.mean([row[score] for row in rows]) for score in ("recovered", "travel"))
        misses = [miss for row in rows for miss in row["edge_misses_m"]]
        miss_m = np.median(misses, axis=0).min() if misses else np.nan
        nearest_m = min(row["nearest_exact_m"] for row in rows)
        print(f"  {name:<12}{recovered:8.1%}{nearest_m:8.0f} m{miss_m:8.0f} m{travel:8.1%}")


def main():
    warnings.simplefilter("ignore")  # the peers' own
    protection()
    decisions()
    stays()


if __name__ == "__main__":
    main()
